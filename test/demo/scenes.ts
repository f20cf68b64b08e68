import type { Scene } from './stage.ts'

const PROXY = 'http://build:sample-password@proxy.example:3128'
const PURGE = ['run', 'purge-proxy-env', '-i', 'hosts.ini', '-e', 'proxy_scope=all']
const MOVE = ['run', 'change-node-ip', '-i', 'hosts.ini']

const DAY = 86_400_000

export const SCENES: Scene[] = [
  {
    name: 'doctor',
    story: '`kubectl logs` fails, and nobody knows why.',
    cluster: { env: { https_proxy: PROXY }, notAfter: new Date(Date.now() + 12.5 * DAY) },
    steps: [
      ['What is wrong, and the command that repairs it. Exit status 2 says so.', ['doctor', '-i', 'hosts.ini'], 2],
    ],
  },
  {
    name: 'purge-proxy-env',
    story:
      '`kubeadm init` ran in a shell with a proxy, which is gone now. `kubectl logs` fails with "proxyconnect tcp".',
    cluster: { env: { http_proxy: PROXY, https_proxy: PROXY, GOGC: '80' } },
    files: {
      w1: {
        '/etc/systemd/system/containerd.service.d/site.conf': `[Service]\nEnvironment="HTTPS_PROXY=${PROXY}" "TMPDIR=/data/tmp"\n`,
      },
    },
    steps: [
      ['The plan. Nothing is changed, and the password is masked.', [...PURGE, '--check', '--diff']],
      ['The repair.', [...PURGE, '--yes']],
      ['A second run changes nothing.', [...PURGE, '--yes']],
      ['And back, byte for byte.', ['rollback', 'last', '--yes']],
    ],
  },
  {
    name: 'change-node-ip',
    story: 'DHCP has swapped the addresses of the control plane and the worker, and the cluster is dead.',
    cluster: { controlPlanes: { cp1: '192.0.2.11' }, workers: { w1: '192.0.2.21' } },
    vars: { cp1: 'node_ip=192.0.2.21', w1: 'node_ip=192.0.2.11' },
    steps: [
      ['The plan, with the new addresses in the inventory.', [...MOVE, '--check', '--diff']],
      ['The repair.', [...MOVE, '--yes']],
      ['A swap applied twice would undo itself. A second run changes nothing.', [...MOVE, '--yes']],
    ],
  },
]
