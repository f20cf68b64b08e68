// Waiting on the controller for a host that is going down or coming up.
import type { ActionContext } from '#controller/run/executor/action.ts'
import { isError, NodemendError } from '#lib/errors.ts'
import { pause as pauseFor, unlessAborted, within } from '#lib/stopping.ts'

interface RetryLimits {
  /** Completes "waiting for ...". */
  what: string
  /** In seconds: for all attempts, for each one, and between two. */
  timeout: number
  each: number | undefined
  pause: number
}

/** The errors of a host that is going down or coming up. A changed host key is not among them. */
const TRANSIENT_ERRORS = ['unreachable', 'authentication', 'sudo', 'agent-start', 'protocol'] as const

/** Repeats `attempt`, on a new connection each time, until it answers true in place of what is still wrong. */
export async function keepTrying(context: ActionContext, limits: RetryLimits, attempt: () => Promise<true | string>) {
  const { what } = limits
  const deadline = Date.now() + limits.timeout * 1000
  context.progress(`waiting for ${what}`, deadline)
  for (;;) {
    const left = Math.max(1, (deadline - Date.now()) / 1000)
    const answer = await unlessAborted(context.signal, () => answerWithin(Math.min(limits.each ?? left, left), attempt))
    if (answer === true) return
    context.disconnect()
    if (Date.now() >= deadline) {
      const hint = 'Look at the console of the host, or allow more time.'
      throw new NodemendError('timeout', `Timed out after ${limits.timeout} s waiting for ${what}: ${answer}`, { hint })
    }
    context.progress(`waiting for ${what}: ${answer}`, deadline)
    await pause(limits.pause, context)
  }
}

/** A connection to a host that has gone may hang rather than fail. */
export async function answerWithin<T>(seconds: number, attempt: () => Promise<T>): Promise<T | string> {
  try {
    return await within(seconds, attempt(), new NodemendError('unreachable', 'the host did not answer'))
  } catch (error) {
    if (isError(error, ...TRANSIENT_ERRORS)) return error.message
    throw error
  }
}

export async function pause(seconds: number, { signal }: ActionContext): Promise<void> {
  await pauseFor(seconds * 1000, signal)
}

export function secondsSince(time: number): number {
  return Math.floor((Date.now() - time) / 1000)
}
