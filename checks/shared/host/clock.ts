import type { ClusterFacts, NodeFacts } from '#controller/doctor/check.ts'
import { span } from '#lib/words.ts'
import { oncePerFleet } from '../network/fleet.ts'

const HOUR = 3_600_000

/** The controller's clock has one vote among the nodes', and wins a tie. */
const agreedClock = oncePerFleet(({ nodes }) => {
  const all = [0, ...nodes.map((node) => node.clockAhead)].sort((a, b) => a - b)
  const middle = all.slice(Math.floor((all.length - 1) / 2), Math.floor(all.length / 2) + 1)
  return middle.sort((a, b) => Math.abs(a) - Math.abs(b))[0]!
})

/** How many milliseconds a host is ahead of the others. */
export function clockError({ clockAhead }: NodeFacts, facts: ClusterFacts): number {
  return clockAhead - agreedClock(facts)
}

export function describeClockError(error: number): string {
  const amount = Math.abs(error) < HOUR ? `${Math.round(Math.abs(error) / 1000)} s` : span(Math.abs(error))
  return `it is ${amount} ${error > 0 ? 'ahead of' : 'behind'} the others`
}
