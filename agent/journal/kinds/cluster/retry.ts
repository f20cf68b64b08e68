import { isProgrammingError } from '../../../../protocol/programming-error.ts'
import { pause } from '../../../../protocol/stopping.ts'
import type { Machine } from '../../../host/host.ts'
import { ApiError } from '../../../host/kube-api.ts'

const PAUSES = [50, 100, 200, 400, 800, 1600, 3200, 5000, 5000]
const LONGEST_PAUSE = 10_000

/** Tries again while the error is one that passes. The pauses add up to a quarter of a minute, or more if the server asks. */
export async function retry<T>(machine: Machine, passes: (error: unknown) => boolean, attempt: () => Promise<T>) {
  for (const gap of PAUSES) {
    try {
      return await attempt()
    } catch (error) {
      if (isProgrammingError(error) || !passes(error) || machine.signal.aborted) throw error
      const asked = error instanceof ApiError ? Math.min(error.pause, LONGEST_PAUSE) : 0
      await pause(Math.max(gap, asked), machine.stopping)
    }
  }
  return attempt()
}
