import type { Change, Planner } from '#agent/api/plan.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { everyMemberServes, requireOthersServing } from '../serving-members.ts'
import type * as specs from './spec.ts'

export const etcdDefragment: Planner<typeof specs.etcdDefragment> = async ({ compacted, allow_downtime }, host) => {
  if (!findEtcd(host)) return { result: { skipped: true, msg: 'This host runs no etcd member' } }
  const warnings = await requireOthersServing(host, allow_downtime)
  // Each member compacts at its own pace. Asked for the same revision again, it answers once it has finished.
  const finish: Change[] = compacted ? [{ kind: 'etcd-compact', revision: compacted, bookkeeping: true }] : []
  return {
    changes: [...finish, { kind: 'etcd-defragment' }],
    waits: [everyMemberServes(host)],
    warnings,
    result: async () => ({ size: (await host.etcd().status()).size }),
  }
}
