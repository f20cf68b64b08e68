import type { ClusterFacts, NodeFacts } from '#controller/doctor/check.ts'
import { span } from '#lib/words.ts'

const middles = new WeakMap<NodeFacts[], number>()
const HOUR = 3_600_000

/** How many milliseconds a host is ahead of the others. The controller's clock has one vote, and wins a tie. */
export function clockError({ clockAhead }: NodeFacts, { nodes }: ClusterFacts): number {
  if (!middles.has(nodes)) {
    const all = [0, ...nodes.map((node) => node.clockAhead)].sort((a, b) => a - b)
    const middle = all.slice(Math.floor((all.length - 1) / 2), Math.floor(all.length / 2) + 1)
    middles.set(nodes, middle.sort((a, b) => Math.abs(a) - Math.abs(b))[0]!)
  }
  return clockAhead - middles.get(nodes)!
}

export function describeClockError(error: number): string {
  const amount = Math.abs(error) < HOUR ? `${Math.round(Math.abs(error) / 1000)} s` : span(Math.abs(error))
  return `it is ${amount} ${error > 0 ? 'ahead of' : 'behind'} the others`
}
