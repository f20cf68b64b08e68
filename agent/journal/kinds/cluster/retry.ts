import { setTimeout as sleep } from 'node:timers/promises'
import type { Machine } from '../../../host/host.ts'

const PAUSES = [50, 100, 200, 400, 800, 1600, 3200, 5000, 5000]

/** Tries again for about a quarter of a minute while the error is one that passes. */
export async function retry<T>(machine: Machine, passes: (error: unknown) => boolean, attempt: () => Promise<T>) {
  for (const pause of PAUSES) {
    try {
      return await attempt()
    } catch (error) {
      if (!passes(error) || machine.signal.aborted) throw error
      await sleep(pause)
    }
  }
  return attempt()
}
