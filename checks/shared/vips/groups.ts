// Each VIP, with the hosts that may hold it and those that do.
import type { NodeFacts } from '#controller/doctor/check.ts'
import { groupBy } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import type { Facts } from '#protocol/health.ts'
import { oncePerFleet } from '../network/fleet.ts'

export type Candidate = Facts['vips'][number] & { node: NodeFacts }

export interface VipGroup {
  address: string
  candidates: Candidate[]
  holders: NodeFacts[]
}

export const vipGroups = oncePerFleet(({ nodes }): VipGroup[] => {
  const all = nodes.flatMap((node) => (node.held ? (node.vips ?? []) : []).map((vip) => ({ ...vip, node })))
  return groupBy(all, ({ address }) => address).map((candidates) => {
    const { address } = candidates[0]!
    return { address, candidates, holders: nodes.filter(({ held }) => held?.includes(address)) }
  })
})

/** What a finding breaks if it is why several hosts hold the VIP. */
export function electionOf(address: string): string {
  return `the election for ${address}`
}

export function holdersText({ address, holders }: VipGroup): string {
  return `${address} is on ${listSome(holders.map(({ host }) => host))}`
}

/** Undefined where it runs as a pod. */
export function stateOfUnit({ node, program }: Candidate): string | undefined {
  return node.services?.find(({ name }) => name === program)?.state
}
