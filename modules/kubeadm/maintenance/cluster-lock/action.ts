import type { ActionReply } from '#controller/model/action-reply.ts'
import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import type { TaskReply } from '#protocol/messages.ts'
import { pause } from '../../../builtin/keep-trying.ts'
import { RunLock } from './run-lock.ts'
import type * as specs from './spec.ts'

export const clusterLock: Action<typeof specs.clusterLock> = async ({ timeout, optional }, context) => {
  const { lock } = context.run
  lock.throwIfLost()
  if (optional && !context.live) return goOnWithout('this host is only a directory', context)
  const own = RunLock.of(context)
  if (lock.isHeld && !context.check && (optional || own.hasLease)) {
    const renewal = optional ? undefined : await lock.renew()
    await lock.confirm()
    if (renewal?.error) return renewal
    own.keepUntilBlockEnd(context)
    return { result: { changed: false } }
  }

  const reply = await take(own, timeout, optional, context)
  const { error, result, warnings = [] } = reply
  if (isTaken(reply)) return context.check ? { warnings: [error!.message] } : reply
  if (!error && !result.skipped) {
    if (!context.check) own.keepUntilBlockEnd(context)
    return reply
  }
  if (!optional || (error && error.code !== 'api-error' && error.code !== 'api-unreachable')) return reply
  const isRejected = error?.code === 'api-error'
  const why = isRejected ? 'it cannot be written' : 'no API server answers'
  const hosts = own.files.heldOn
  const unchecked = hosts.length > 0 ? 'kured' : 'other runs or kured'
  if (isRejected) warnings.push(`nothing keeps ${unchecked} from disrupting the cluster meanwhile: ${error.message}`)
  if (hosts.length === 0 && !context.check) return { ...goOnWithout(why, context), warnings }
  if (!context.check) own.keepUntilBlockEnd(context)
  const held = context.check ? '' : ` The cluster's lock is held on ${hosts.join(', ')}.`
  return { result: { changed: false }, message: `Going on without the Lease, since ${why}.${held}`, warnings }
}

/** Waits while someone else holds it. */
async function take(own: RunLock, timeout: number, optional: boolean, context: ActionContext): Promise<TaskReply> {
  const { lock } = context.run
  const deadline = Date.now() + timeout * 1000
  let leaseRefusal: TaskReply | undefined
  for (;;) {
    const attempt = () => own.tryToTake(context, optional && !leaseRefusal).finally(() => (lock.taking = undefined))
    const reply = await (lock.taking ??= attempt())
    if (reply.error?.code === 'interrupted') return reply
    if (isTaken(reply) && !reply.result.byFile) leaseRefusal = reply
    // An API that fails while the Lease is held is most likely being restarted by its holder.
    const refusal = isTaken(reply) ? reply : reply.error && leaseRefusal
    if (!refusal) return reply
    if (context.check || Date.now() >= deadline) return refusal
    context.progress(refusal.error!.message, deadline)
    await pause(1, context)
  }
}

function goOnWithout(why: string, context: ActionContext): ActionReply {
  // A resume repeats the tasks that hold something, and by then the API may be back.
  if (!context.check) context.atBlockEnd(async () => {})
  return { result: { changed: false }, message: `Going on without the cluster's lock, since ${why}.` }
}

function isTaken({ error }: TaskReply): boolean {
  return error?.code === 'locked' || error?.code === 'conflict'
}
