import type { ErrorData } from '../../../protocol/errors.ts'
import type * as specs from '../../../protocol/modules/cluster.ts'
import type { Action } from '../action.ts'

/** A host whose own member is down cannot ask it, and one without a known member may run one all the same. */
export const etcdQuorum: Action<typeof specs.etcdQuorum> = async (args, context) => {
  const own = await context.call('etcd_quorum', { ...args, ask: true })
  const { identity, refusal, ...result } = own.result
  if (!identity) return own
  const question = { identity, bystander: !refusal, allow_downtime: args.allow_downtime }
  const judged = await context.call('judge_quorum', question, { cluster: true })
  if (refusal) return judged.error?.code === 'api-unreachable' ? { error: refusal as ErrorData } : judged
  return judged.error?.code === 'refused' ? judged : { result }
}
