import { setImmediate as giveWay } from 'node:timers/promises'

const SLICE_MS = 50
/** However busy the rest of the agent is, the work ends after this many times its own allowance. */
const PATIENCE = 2.5

/**
 * For long work that would block the agent. Awaiting the result lets other work run now and then, and says whether there
 * is time left. Only its own time counts, or a busy neighbour would leave it none.
 */
export function timeSlices(seconds: number): () => Promise<boolean> {
  const deadline = performance.now() + seconds * 1000 * PATIENCE
  let left = seconds * 1000
  let resumed = performance.now()
  return async () => {
    const spent = performance.now() - resumed
    if (spent < SLICE_MS) return true
    left -= spent
    await giveWay()
    resumed = performance.now()
    return left > 0 && resumed < deadline
  }
}
