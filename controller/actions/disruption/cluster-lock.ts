import { hostname } from 'node:os'
import type { Dict } from '../../../protocol/data.ts'
import { holderName } from '../../../protocol/lock-holder.ts'
import type { TaskReply } from '../../../protocol/messages.ts'
import type * as specs from '../../../protocol/modules/disruption/shared.ts'
import type { ActionReply } from '../action.ts'
import type { ControlAction, ControlContext } from '../control/context.ts'
import { pause } from '../system/reconnect.ts'

const LEASE_SECONDS = 40
/** For each API server to answer, where the run can do without. Less once all of them have failed to. */
const PATIENCE_SECONDS = { atFirst: 3, afterSilence: 1 }

export const clusterLock: ControlAction<typeof specs.clusterLock> = async ({ timeout, optional }, context) => {
  const { lock } = context.job.frame.batch.run
  lock.throwIfLost()
  if (optional && !context.live) return goOnWithout('this host is only a directory', context)
  if (lock.isHeld && !context.check) {
    const renewal = optional ? undefined : await lock.renew()
    await lock.confirm()
    if (renewal?.error) return renewal
    keepUntilBlockEnd(context)
    return { result: { changed: false } }
  }

  const reply = await take(timeout, optional, context)
  const { error, result, warnings = [] } = reply
  if (isTaken(reply)) return context.check ? { warnings: [error!.message] } : reply
  if (!error && !result.skipped) {
    if (!context.check) keepUntilBlockEnd(context)
    return reply
  }
  if (optional && error?.code === 'api-error') {
    return { ...goOnWithout('it cannot be written', context), warnings: [...warnings, cannotWrite(error.message)] }
  }
  if (optional && (!error || error.code === 'api-unreachable')) {
    return { ...goOnWithout('no API server answers', context), warnings }
  }
  return reply
}

/** Waits while someone else holds it. */
async function take(timeout: number, optional: boolean, context: ControlContext): Promise<TaskReply> {
  const { lock } = context.job.frame.batch.run
  const deadline = Date.now() + timeout * 1000
  let refusal: TaskReply | undefined
  for (;;) {
    const args = { patience: optional && !refusal ? patience(context) : undefined, preview: context.check }
    const reply = await (lock.taking ??= tryToTake(args, context).finally(() => (lock.taking = undefined)))
    if (reply.error?.code === 'interrupted') return reply
    if (isTaken(reply)) refusal = reply
    // An API that fails while the lock is held is most likely being restarted by its holder.
    else if (!refusal || !reply.error) return reply
    if (context.check || Date.now() >= deadline) return refusal
    context.progress(refusal.error!.message, deadline)
    await pause(1, context)
  }
}

async function tryToTake(args: Dict, context: ControlContext): Promise<TaskReply> {
  const reply = await call(context, 'hold_lock', { seconds: LEASE_SECONDS, ...args })
  // The Lease may have been written, and kured's lock not.
  const halfTaken = ['conflict', 'api-error', 'interrupted'].includes(reply.error?.code ?? '')
  const { isHeld } = context.job.frame.batch.run.lock
  if (halfTaken && !isHeld && !context.check) await Promise.allSettled([call(context, 'release_lock', {})])
  return reply
}

function keepUntilBlockEnd(context: ControlContext): void {
  const { lock, emit } = context.job.frame.batch.run
  const letGo = lock.keep({
    renew: () => call(context, 'hold_lock', { seconds: LEASE_SECONDS, renewal: true }, false),
    async release() {
      context.leaveBehind('lock', `the cluster's lock, which runs out within ${LEASE_SECONDS} s`)
      const reply = await call(context, 'release_lock', {
        patience: noApiAnswers(context) ? patience(context) : undefined,
      })
      if (!reply.error) context.leaveBehind('lock')
    },
    onLoss: (message) => emit({ type: 'warning', host: context.host, message }),
  })
  context.atBlockEnd(letGo)
}

function goOnWithout(why: string, context: ControlContext): ActionReply {
  // A resume repeats the tasks that hold something, and by then the API may be back.
  if (!context.check) context.atBlockEnd(async () => {})
  return { result: { changed: false }, message: `Going on without the cluster's lock, since ${why}.` }
}

function cannotWrite(reason: string): string {
  return `nothing keeps other runs or kured from disrupting the cluster meanwhile: ${reason}`
}

function call(context: ControlContext, module: string, args: Dict, reconnect = true): Promise<TaskReply> {
  const holder = holderName(process.pid, hostname(), context.job.frame.batch.run.id)
  const despiteStop = module === 'release_lock' || Boolean(args.renewal)
  return context.call(module, { holder, ...args }, { cluster: true, forLock: true, reconnect, despiteStop })
}

function isTaken({ error }: TaskReply): boolean {
  return error?.code === 'locked' || error?.code === 'conflict'
}

function patience(context: ControlContext): number {
  return PATIENCE_SECONDS[noApiAnswers(context) ? 'afterSilence' : 'atFirst']
}

function noApiAnswers({ job }: ControlContext): boolean {
  const { strikes } = job.frame.batch.run.gateways
  return strikes.size > 0 && [...strikes.values()].every((count) => count > 0)
}
