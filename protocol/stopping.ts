import { setTimeout as sleep } from 'node:timers/promises'

// Waiting that ends when a signal aborts, with that signal's reason.

export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  await sleep(Math.max(milliseconds, 0), undefined, { signal }).catch(() => signal.throwIfAborted())
}

/** The work itself runs on unheeded, so it must be one that only reads. */
export function unlessAborted<T>(signal: AbortSignal, work: () => T | Promise<T>): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    signal.throwIfAborted()
    const giveUp = () => reject(signal.reason)
    signal.addEventListener('abort', giveUp)
    new Promise<T>((start) => start(work()))
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', giveUp))
  })
}
