import { sampleCluster } from '../../support/sample-cluster.ts'

const files = () => sampleCluster().cp1
const live = (what) => `it needs ${what}; test/agent/cluster/clients.test.ts and test/cluster/ cover it`

export default [
  { module: 'node_info', args: {}, files },
  { module: 'check_manifests', args: {}, files },
  { module: 'static_pods', live: live('a container runtime') },
  { module: 'verify_logs', live: live('an API server') },
  { module: 'etcd_copy', live: live('etcd') },
  { module: 'etcd_quorum', live: live('etcd') },
]
