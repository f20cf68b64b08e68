// Hosts that are folders. They have no keys, since their files are kept with the samples.
import { sampleCluster } from '../../support/sample-cluster.ts'
import { folderHosts } from '../releases.ts'

const API_SERVER = '/etc/kubernetes/manifests/kube-apiserver.yaml'
const KUBELET = ['/etc/kubernetes/kubelet.conf', '/var/lib/kubelet/config.yaml', '/var/lib/kubelet/kubeadm-flags.env']

/** A name that begins with cp is a control plane, whose API server has a proxy. */
export function hosts(...names: string[]): Record<string, unknown> {
  const { cp1 } = sampleCluster({ env: { https_proxy: 'http://proxy.example:3128' } })
  const filesOf = (name: string) => ({
    '/etc/hostname': `${name}\n`,
    '/etc/hosts': '127.0.0.1 localhost\n',
    '/etc/motd': 'Welcome\n',
    ...Object.fromEntries(
      [...KUBELET, ...(name.startsWith('cp') ? [API_SERVER] : [])].map((path) => [path, cp1![path]]),
    ),
  })
  const files = names.flatMap((name) => Object.entries(filesOf(name)).map(([path, text]) => [name + path, text]))
  return { 'hosts.ini': folderHosts(...names), ...Object.fromEntries(files) }
}
