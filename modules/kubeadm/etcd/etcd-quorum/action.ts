import type { Action } from '#controller/run/executor/action.ts'
import * as specs from './spec.ts'

/** A host whose own member is down cannot ask it, and one without a known member may run one all the same. */
export const etcdQuorum: Action<typeof specs.etcdQuorum> = async (args, context) => {
  const own = await context.call(specs.etcdQuorum, { ...args, ask: true })
  const { identity, refusal, ...result } = own.result
  if (!identity) return own
  const question = { identity, bystander: !refusal, allow_downtime: args.allow_downtime }
  const answer = await context.call(specs.judgeQuorum, question, { cluster: true })
  if (refusal) return answer.error?.code === 'api-unreachable' ? { error: refusal } : answer
  return answer.error?.code === 'refused' ? answer : { result }
}
