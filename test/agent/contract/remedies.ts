import { sampleCluster } from '../../support/sample-cluster.ts'

const MANIFEST = '/etc/kubernetes/manifests/etcd.yaml'
const node = sampleCluster().cp1
const network = (name, subnet) => JSON.stringify({ name, plugins: [{ type: 'bridge', ipam: { subnet } }] })
const live = 'it needs an API server; test/cluster/doctor.test.ts covers it'

export default [
  { module: 'quarantine_manifests', args: {}, files: { ...node, [`${MANIFEST}.bak`]: node[MANIFEST] } },
  { module: 'token_keys', args: {}, files: node },
  { module: 'pods_with_stale_tokens', args: { accepted: ['key'] }, files: node },
  {
    module: 'cni_conflict',
    args: { pod_ranges: ['10.244.1.0/24'] },
    files: {
      ...node,
      '/etc/cni/net.d/10-containerd-net.conflist': network('containerd-net', '10.88.0.0/16'),
      '/etc/cni/net.d/20-own.conflist': network('own', '10.244.1.0/24'),
      '/var/lib/cni/networks/containerd-net/10.88.0.2': 'id',
    },
  },
  { module: 'node_health', live: 'it only reads, with no spec of its own; test/controller/doctor/ covers it' },
  ...['reissue_token_secrets', 'recreate_pods', 'pod_networks', 'bypass_webhook'].map((module) => ({ module, live })),
]
