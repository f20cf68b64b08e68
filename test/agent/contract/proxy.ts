import { sampleCluster } from '../../support/sample-cluster.ts'

const PROXY = 'http://proxy.example:3128'
const controlPlane = () => sampleCluster({ workers: {}, env: { https_proxy: PROXY, GOGC: '80' } }).cp1
const hostFiles = {
  '/etc/environment': `LANG=C\nhttps_proxy=${PROXY}\n`,
  '/etc/systemd/system/docker.service.d/proxy.conf': `[Service]\nEnvironment="HTTPS_PROXY=${PROXY}" A=1\n`,
}
const live =
  'It works through the API; test/agent/modules/proxy.test.ts and test/cluster/purge-proxy-env.test.ts cover it.'

export default [
  { module: 'proxy_exemptions', args: {}, files: controlPlane },
  { module: 'proxy_in_static_pods', args: {}, files: controlPlane },
  { module: 'proxy_in_static_pods', args: { url: 'http://new:1', no_proxy: ['.svc'] }, files: controlPlane },
  { module: 'proxy_in_host_files', args: { scope: 'all' }, files: hostFiles },
  { module: 'proxy_in_host_files', args: { scope: 'all', mode: 'repair', no_proxy: ['.svc'] }, files: hostFiles },
  { module: 'proxy_in_kube_proxy', live },
  { module: 'proxy_in_kubeadm_config', live },
  { module: 'restart_crashing_cni', live },
]
