import { isProgrammingError } from '#lib/errors.ts'
import { pause } from '#lib/stopping.ts'
import { ApiError } from '../clients/kube-api.ts'
import type { WritableHost } from '../os/writable-host.ts'

const PAUSES = [50, 100, 200, 400, 800, 1600, 3200, 5000, 5000]
const LONGEST_PAUSE = 10_000

/** Tries again while the error is one that passes. The pauses add up to a quarter of a minute, or more if the server asks. */
export async function retry<T>(host: WritableHost, passes: (error: unknown) => boolean, attempt: () => Promise<T>) {
  for (const gap of PAUSES) {
    try {
      return await attempt()
    } catch (error) {
      if (isProgrammingError(error) || !passes(error) || host.signal.aborted) throw error
      const asked = error instanceof ApiError ? Math.min(error.pause, LONGEST_PAUSE) : 0
      await pause(Math.max(gap, asked), host.stopping)
    }
  }
  return attempt()
}
