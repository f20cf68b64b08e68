import { sampleCluster } from '../../support/sample-cluster.ts'

const PROXY = 'http://proxy.example:3128'
const controlPlane = () => sampleCluster({ workers: {}, env: { https_proxy: PROXY, GOGC: '80' } }).cp1
const hostFiles = {
  '/etc/environment': `LANG=C\nhttps_proxy=${PROXY}\n`,
  '/etc/systemd/system/docker.service.d/proxy.conf': `[Service]\nEnvironment="HTTPS_PROXY=${PROXY}" A=1\n`,
}
// kubeadm gives etcd no proxy.
const inManifests = ['apiserver', 'controller-manager', 'scheduler'].map(
  (name) => `write /etc/kubernetes/manifests/kube-${name}.yaml`,
)
const inHostFiles = ['write /etc/systemd/system/docker.service.d/proxy.conf', 'write /etc/environment']
const live = 'It works through the API; test/agent/modules/proxy.ts and test/cluster/purge-proxy-env.test.ts cover it.'

export default [
  {
    module: 'proxy_exemptions',
    args: {},
    files: controlPlane,
    changes: [],
    result: { no_proxy: ['10.96.0.0/12', '10.244.0.0/16', '.svc', '.cluster.local', '192.0.2.11'] },
  },
  { module: 'proxy_in_static_pods', args: {}, files: controlPlane, changes: inManifests },
  {
    module: 'proxy_in_static_pods',
    args: { url: 'http://new:1', no_proxy: ['.svc'] },
    files: controlPlane,
    changes: inManifests,
  },
  { module: 'proxy_in_host_files', args: { scope: 'all' }, files: hostFiles, changes: inHostFiles },
  {
    module: 'proxy_in_host_files',
    args: { scope: 'all', mode: 'repair', no_proxy: ['.svc'] },
    files: hostFiles,
    changes: inHostFiles,
  },
  { module: 'proxy_in_kube_proxy', live },
  { module: 'proxy_in_kubeadm_config', live },
  { module: 'restart_crashing_cni', live },
]
