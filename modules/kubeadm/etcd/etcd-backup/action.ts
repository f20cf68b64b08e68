import type { Action } from '#controller/run/executor/action.ts'
import * as specs from './spec.ts'

/** The hosts for which a plan has shown a snapshot. */
const promised = new Set<string>()

/** A member that has fallen silent since the operator saw the plan is not stopped for that. */
export const etcdBackup: Action<typeof specs.etcdBackup> = async (args, context) => {
  const method = args.method ?? (!context.check && promised.delete(context.host) ? 'snapshot' : undefined)
  const reply = await context.call(specs.etcdBackup, { ...args, method })
  if (context.check && reply.result.method === 'snapshot') promised.add(context.host)
  return reply
}
