import { createHash, createPublicKey } from 'node:crypto'
import { sampleCluster } from '../../support/sample-cluster.ts'

const MANIFEST = '/etc/kubernetes/manifests/etcd.yaml'
const node = sampleCluster().cp1
const network = (name, subnet) => JSON.stringify({ name, plugins: [{ type: 'bridge', ipam: { subnet } }] })
const publicKey = createPublicKey(node['/etc/kubernetes/pki/sa.pub']).export({ type: 'spki', format: 'der' })
const keyId = createHash('sha256').update(publicKey).digest('base64url')
const podWithToken = (uid, kid) => ({
  [`/var/lib/kubelet/pods/${uid}/volumes/kubernetes.io~projected/api/token`]: `${Buffer.from(JSON.stringify({ kid })).toString('base64url')}.claims.signature`,
})
const live = 'it needs an API server; test/cluster/doctor.test.ts covers it'

export default [
  {
    module: 'quarantine_manifests',
    args: {},
    files: { ...node, [`${MANIFEST}.bak`]: node[MANIFEST] },
    changes: [`remove ${MANIFEST}.bak`],
  },
  { module: 'token_keys', args: {}, files: node, changes: [], result: { accepted: [keyId], signing: [keyId, keyId] } },
  {
    module: 'pods_with_stale_tokens',
    args: { accepted: ['key'] },
    files: { ...node, ...podWithToken('fresh', 'key'), ...podWithToken('stale', 'old key') },
    changes: [],
    result: { uids: ['stale'] },
  },
  {
    module: 'cni_conflict',
    args: { pod_ranges: ['10.244.1.0/24'] },
    files: {
      ...node,
      '/etc/cni/net.d/10-containerd-net.conflist': network('containerd-net', '10.88.0.0/16'),
      '/etc/cni/net.d/20-own.conflist': network('own', '10.244.1.0/24'),
      '/var/lib/cni/networks/containerd-net/10.88.0.2': 'id',
    },
    changes: ['remove /etc/cni/net.d/10-containerd-net.conflist', 'remove /var/lib/cni/networks/containerd-net'],
  },
  { module: 'node_health', live: 'it only reads, with no spec of its own; test/controller/doctor/ covers it' },
  ...['reissue_token_secrets', 'recreate_pods', 'pod_networks', 'bypass_webhook'].map((module) => ({ module, live })),
]
