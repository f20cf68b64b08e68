import { discover } from '../../../cluster/topology.ts'
import type { Modules } from '../../module.ts'
import { checkManifests } from './check-manifests.ts'
import { etcdCopy } from './etcd-copy.ts'
import { etcdQuorum, judgeQuorum } from './etcd-quorum.ts'
import { nodeInfo } from './node-info.ts'
import { staticPods } from './static-pods.ts'
import { verifyLogs } from './verify-logs.ts'

export const modules: Modules = {
  node_info: nodeInfo,
  host_topology: async (_args, host) => ({ result: { topology: await discover(host) } }),
  check_manifests: checkManifests,
  static_pods: staticPods,
  verify_logs: verifyLogs,
  etcd_copy: etcdCopy,
  etcd_quorum: etcdQuorum,
  judge_quorum: judgeQuorum,
}
