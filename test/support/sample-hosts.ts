// The hosts that the cases of several modules share. Those with keys are functions, since keys take time to make.
import { sampleCluster } from './sample-cluster.ts'

export const CONF_TEXT = '[main]\nkey = 1\n'
export const ONE_FILE = { '/etc/a.conf': { content: CONF_TEXT, mode: 0o640 } }
export const SMALL_TREE = {
  '/srv/from/a': 'a',
  '/srv/from/sub/b': { content: 'b', mode: 0o750 },
  '/srv/from/l': { link: 'a' },
}
export const NEW_KERNEL_INSTALLED = {
  '/proc/sys/kernel/osrelease': '6.1.0-9-amd64\n',
  '/boot/vmlinuz-6.1.0-10-amd64': '',
}
export const PROXY = 'http://proxy.example:3128'

export const controlPlane = () => sampleCluster().cp1
export const expiredControlPlane = () => sampleCluster({ notBefore: new Date(0), notAfter: new Date(1e12) }).cp1
export const proxiedControlPlane = () => sampleCluster({ workers: {}, env: { https_proxy: PROXY, GOGC: '80' } }).cp1

export function withStrayManifest() {
  const [node, manifest] = [controlPlane(), '/etc/kubernetes/manifests/etcd.yaml']
  return { ...node, [`${manifest}.bak`]: node[manifest] }
}

export const addressPair = (node, from, to) => ({ node, from, to, controlPlane: true, peerPort: '2380', lost: true })

/** Two control planes have swapped addresses. `movedControlPlane` is the second, with its files not yet updated. */
export const SWAP = {
  id: '1',
  pairs: [addressPair('cp1', '192.0.2.11', '192.0.2.12'), addressPair('cp2', '192.0.2.12', '192.0.2.11')],
  earlier: [],
  bridge: true,
  takeover: true,
  stage: 'begun',
}
export const movedControlPlane = () =>
  sampleCluster({ controlPlanes: { cp1: '192.0.2.11', cp2: '192.0.2.12' }, nodeIp: true }).cp2

// Summaries of changes, for a case's `changes`.
export const folders = (...paths) => paths.map((path) => `create folder ${path}`)
export const writes = (folder, names) => names.split(/\s+/).map((name) => `write ${folder}/${name}`)

export function withEtcdHeld() {
  const { '/etc/kubernetes/manifests/etcd.yaml': manifest, ...rest } = controlPlane()
  return { ...rest, '/etc/kubernetes/manifests/.stopped.etcd.yaml': manifest, '/var/lib/etcd/member/snap/db': 'data' }
}
