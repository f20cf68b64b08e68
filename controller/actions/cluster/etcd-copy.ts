import type * as specs from '../../../protocol/modules/cluster.ts'
import type { Action } from '../action.ts'

/** The hosts for which a plan has shown a snapshot. */
const promised = new Set<string>()

/** A member that has fallen silent since the operator saw the plan is not stopped for that. */
export const etcdCopy: Action<typeof specs.etcdCopy> = async (args, context) => {
  const method = args.method ?? (!context.check && promised.delete(context.host) ? 'snapshot' : undefined)
  const reply = await context.call('etcd_copy', { ...args, method })
  if (context.check && reply.result.method === 'snapshot') promised.add(context.host)
  return reply
}
