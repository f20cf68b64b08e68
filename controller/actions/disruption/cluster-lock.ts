import { hostname } from 'node:os'
import type * as specs from '../../../protocol/modules/disruption/shared.ts'
import type { Action, ActionContext } from '../action.ts'
import { pause } from '../system/reconnect.ts'

const LEASE_SECONDS = 40
const RENEWAL_SECONDS = 10

/** Not the run's id, since a resumed run would then share the lock with a twin that still runs. */
const holder = `nodemend ${process.pid} on ${hostname()}`
let renewing = false

export const clusterLock: Action<typeof specs.clusterLock> = async ({ timeout }, context) => {
  const deadline = Date.now() + timeout * 1000
  for (;;) {
    const reply = await hold(context)
    const taken = reply.error?.code === 'locked' || reply.error?.code === 'conflict'
    if (taken && context.check) return { warnings: [reply.error!.message] }
    if (!taken || Date.now() >= deadline) {
      if (!reply.error && !reply.result.skipped && !context.check && !renewing) keepUntilBlockEnd(context)
      return reply
    }
    context.progress(reply.error!.message)
    await pause(1, context)
  }
}

function hold(context: ActionContext) {
  return context.call('hold_lock', { holder, seconds: LEASE_SECONDS }, { cluster: true })
}

/** A renewal may fail while the API is away, and so may the release: the lock then runs out by itself. */
function keepUntilBlockEnd(context: ActionContext): void {
  let renewal: Promise<unknown> | undefined
  const timer = setInterval(() => {
    renewal ??= Promise.allSettled([hold(context)]).then(() => (renewal = undefined))
  }, RENEWAL_SECONDS * 1000).unref()
  renewing = true
  context.atBlockEnd(async () => {
    clearInterval(timer)
    renewing = false
    await renewal
    await Promise.allSettled([context.call('release_lock', { holder }, { cluster: true })])
  })
}
