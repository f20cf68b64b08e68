import { setTimeout as sleep } from 'node:timers/promises'
import { isError, NodemendError } from '../../../protocol/errors.ts'
import type * as specs from '../../../protocol/modules/system/host.ts'
import { pause as pauseFor, unlessAborted } from '../../../protocol/stopping.ts'
import type { Action, ActionContext } from '../action.ts'

interface Patience {
  /** Completes "waiting for ...". */
  what: string
  /** Seconds, like the next two. */
  timeout: number
  each: number | undefined
  pause: number
}

/** What a host says while it goes down or comes up. A changed host key is not among them. */
const PASSING = ['unreachable', 'authentication', 'sudo', 'agent-start', 'protocol'] as const

export const waitForConnection: Action<typeof specs.waitForConnection> = async (args, context) => {
  if (context.check || !context.live) return { result: { skipped: true } }
  const started = Date.now()
  await pause(args.delay, context)
  context.disconnect()
  const patience = { what: 'a connection', timeout: args.timeout, each: args.connect_timeout, pause: args.sleep }
  await keepTrying(context, patience, async () => {
    const { error } = await context.call('ping', { data: 'pong' }, { reconnect: false })
    return error?.message ?? true
  })
  return { result: { elapsed: secondsSince(started) } }
}

/** Repeats `attempt`, on a new connection each time, until it answers true in place of what is still wrong. */
export async function keepTrying(
  context: ActionContext,
  patience: Patience,
  attempt: () => Promise<true | string>,
): Promise<void> {
  const deadline = Date.now() + patience.timeout * 1000
  context.progress(`waiting for ${patience.what}`, deadline)
  for (;;) {
    const left = Math.max(1, (deadline - Date.now()) / 1000)
    const answer = await unlessAborted(context.signal, () => within(Math.min(patience.each ?? left, left), attempt))
    if (answer === true) return
    context.disconnect()
    if (Date.now() >= deadline) {
      throw new NodemendError(
        'timeout',
        `Timed out after ${patience.timeout} s waiting for ${patience.what}: ${answer}`,
        {
          hint: 'Look at the console of the host, or allow more time.',
        },
      )
    }
    context.progress(`waiting for ${patience.what}: ${answer}`, deadline)
    await pause(patience.pause, context)
  }
}

/** A connection to a host that has gone may hang rather than fail. */
export async function within<T>(seconds: number, attempt: () => Promise<T>): Promise<T | string> {
  const done = new AbortController()
  try {
    return await Promise.race([attempt(), sleep(seconds * 1000, 'the host did not answer', { signal: done.signal })])
  } catch (error) {
    if (isError(error, ...PASSING)) return error.message
    throw error
  } finally {
    done.abort()
  }
}

export async function pause(seconds: number, { signal }: ActionContext): Promise<void> {
  await pauseFor(seconds * 1000, signal)
}

export function secondsSince(time: number): number {
  return Math.floor((Date.now() - time) / 1000)
}
