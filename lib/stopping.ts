import { setTimeout as sleep } from 'node:timers/promises'
import { NodemendError } from './errors.ts'

// Waiting that ends when a signal aborts, with that signal's reason.

type Reject = (reason: unknown) => void
const waiters = new WeakMap<AbortSignal, Set<Reject>>()

export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  await sleep(Math.max(milliseconds, 0), undefined, { signal }).catch(() => signal.throwIfAborted())
}

/** The work itself runs on unheeded, so it must be one that only reads. */
export function unlessAborted<T>(signal: AbortSignal, work: () => T | Promise<T>): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    signal.throwIfAborted()
    const waiting = waitersOf(signal).add(reject)
    new Promise<T>((start) => start(work())).then(resolve, reject).finally(() => waiting.delete(reject))
  })
}

/** They share one listener: every task waits on the same signal, and adding a listener is slow. */
function waitersOf(signal: AbortSignal): Set<Reject> {
  const waiting = waiters.get(signal) ?? new Set()
  if (!waiters.has(signal)) signal.addEventListener('abort', () => waiting.forEach((reject) => reject(signal.reason)))
  waiters.set(signal, waiting)
  return waiting
}

/** Gives up on work that only reads. */
export async function within<T>(seconds: number, work: T | Promise<T>, late?: Error): Promise<T> {
  const stop = new AbortController()
  const giveUp = () => stop.abort(late ?? new NodemendError('timeout', `no answer in ${seconds} s`))
  const timer = setTimeout(giveUp, seconds * 1000)
  return unlessAborted(stop.signal, () => work).finally(() => clearTimeout(timer))
}
