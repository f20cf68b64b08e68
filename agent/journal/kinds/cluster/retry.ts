import { setTimeout as sleep } from 'node:timers/promises'
import type { Machine } from '../../../host/host.ts'
import { ApiError } from '../../../host/kube-api.ts'

const PAUSES = [50, 100, 200, 400, 800, 1600, 3200, 5000, 5000]
const LONGEST_PAUSE = 10_000

/** Tries again while the error is one that passes. The pauses add up to a quarter of a minute, or more if the server asks. */
export async function retry<T>(machine: Machine, passes: (error: unknown) => boolean, attempt: () => Promise<T>) {
  for (const pause of PAUSES) {
    try {
      return await attempt()
    } catch (error) {
      if (!passes(error) || machine.signal.aborted) throw error
      await sleep(Math.max(pause, error instanceof ApiError ? Math.min(error.pause, LONGEST_PAUSE) : 0))
    }
  }
  return attempt()
}
