import { renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import t from 'tap'
import { readControlPlaneFiles } from '#modules/kubeadm/backups/cluster-backup/control-plane-files.ts'
import { API_MANIFEST, CONTROL_PLANE, hostWith } from '../../agent/cluster/fake-cluster.ts'
import { ETCD_SSL, kubespray, MANIFESTS, staticPod } from '../../support/sample-layouts.ts'

const withFlags = (...flags) => ({
  [API_MANIFEST]: staticPod(
    'kube-apiserver',
    { command: ['kube-apiserver', ...flags] },
    { '/enc': '/srv/keys', '/audit.log': '/srv/audit.log' },
  ),
})

function backedUp(t, host) {
  const { files, warnings } = readControlPlaneFiles(host)
  const byPath = Object.fromEntries(files.map((file) => [file.path, file]))
  const isPlaced = ({ path }, at) =>
    dirname(path) === '/' || files.slice(0, at).some((each) => each.path === dirname(path) && each.type === 'directory')
  t.ok(files.every(isPlaced), 'each entry follows its folder')
  return { byPath, warnings, lacks: (paths) => paths.filter((path) => !byPath[path]) }
}

t.test('a backup has what the flags name, and what those files name', async (t) => {
  const wanted = {
    '/srv/keys/config.yaml': { content: 'secret', mode: 0o640 },
    '/srv/old.pub': '',
    '/srv/new.pub': '',
    '/srv/sni.crt': '',
    '/srv/sni.key': '',
    '/srv/admission.yaml': 'plugins:\n- name: a\n  path: hook.json\n',
    '/srv/hook.json': '{"kubeConfigFile": "/srv/hook.conf"}',
    '/srv/hook.conf': '',
    '/etc/kubernetes/patches/etcd.yaml': '',
    '/etc/kubernetes/kubeadm-config.yaml': '',
    '/etc/systemd/system/kubelet.service.d/20-mine.conf': '',
    '/etc/haproxy/haproxy.cfg': '',
    [`${MANIFESTS}/haproxy.yaml`]: staticPod('haproxy', {}, { '/a': '/etc/haproxy/haproxy.cfg', '/b': '/etc/hosts' }),
  }
  const unwanted = {
    '/srv/audit.log': 'events',
    '/etc/hosts': '',
    '/etc/kubernetes/tmp/kubeadm-backup-etcd/db': '',
    '/etc/kubernetes/pki/snapshot.db': Buffer.alloc(2 ** 20 + 1),
    [`${MANIFESTS}/etcd.yaml.bak`]: CONTROL_PLANE[`${MANIFESTS}/etcd.yaml`],
  }
  const manifest = withFlags(
    '--encryption-provider-config=/enc/config.yaml',
    '--service-account-key-file=/srv/old.pub',
    '--service-account-key-file',
    '/srv/new.pub',
    '--tls-sni-cert-key=/srv/sni.crt,/srv/sni.key:a.example',
    '--admission-control-config-file=/srv/admission.yaml',
    '--audit-log-path=/audit.log',
    '--audit-policy-file=/srv/gone.yaml',
  )
  const host = await hostWith(t, { ...CONTROL_PLANE, ...wanted, ...unwanted, ...manifest })
  const { byPath, warnings, lacks } = backedUp(t, host)
  const kubeadms = Object.keys(CONTROL_PLANE).filter((path) => /^\/(?:etc\/kubernetes|var\/lib\/kubelet)\//.test(path))
  t.same(lacks([...Object.keys(wanted), ...kubeadms]), [])
  t.same(lacks(Object.keys(unwanted)), Object.keys(unwanted))
  t.match(byPath['/srv/keys/config.yaml'], { mode: 0o640, content: Buffer.from('secret') })
  t.equal(warnings.length, 2)
  t.match(warnings, [/gone.yaml, which kube-apiserver names in --audit-policy-file/, /snapshot.db is larger/])
})

t.test('a folder that a pod insists on comes without what is in it', async (t) => {
  const manifest = staticPod('audit', {}, { '/a': '/var/log/audit' }).replace(/^( +)path: .*/m, '$&\n$1type: Directory')
  const host = await hostWith(t, { [`${MANIFESTS}/audit.yaml`]: manifest, '/var/log/audit/log': '' })
  t.same(backedUp(t, host).lacks(['/var/log/audit', '/var/log/audit/log']), ['/var/log/audit/log'])
})

t.test('a pod that is held stopped has its real name', async (t) => {
  const host = await hostWith(t, CONTROL_PLANE)
  const held = `${MANIFESTS}/.stopped.kube-apiserver.yaml`
  renameSync(join(host.root, API_MANIFEST), join(host.root, held))
  t.same(backedUp(t, host).lacks([API_MANIFEST, held]), [held])
})

t.test("kubespray's link and its unit of etcd", async (t) => {
  const hold = '/etc/systemd/system/etcd.service.d/nodemend-stopped.conf'
  const { byPath, lacks } = backedUp(t, await hostWith(t, { ...kubespray().cp1, [hold]: '[Unit]\n' }))
  t.equal(byPath['/etc/kubernetes/pki'].type, 'link')
  const own = ['/etc/kubernetes/ssl/ca.key', '/etc/etcd.env', '/etc/systemd/system/etcd.service', `${ETCD_SSL}/ca.pem`]
  t.same(lacks([...own, '/etc/kubernetes/kubelet.env', hold]), [hold])
})

t.test('a host without its encryption keys is refused', async (t) => {
  const host = await hostWith(t, { ...CONTROL_PLANE, ...withFlags('--encryption-provider-config=/enc/config.yaml') })
  t.throws(() => readControlPlaneFiles(host), { code: 'refused', message: /^\/srv\/keys\/config.yaml/ })
})
