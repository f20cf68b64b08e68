// What the checks of the network need to know of all hosts together.
import type { ClusterFacts, NodeFacts } from '#controller/doctor/check.ts'
import { groupBy } from '#lib/data.ts'
import { isInRange, ipToNumber, numberToIp } from '#lib/ip.ts'
import type { Interface } from '#protocol/network.ts'

/** What a finding breaks if pods cannot reach those of other nodes. */
export const POD_NETWORK = 'the pod network'

/** A check is evaluated for each host. What concerns all of them is worked out once. */
export function oncePerFleet<T>(compute: (facts: ClusterFacts) => T): (facts: ClusterFacts) => T {
  const known = new WeakMap<ClusterFacts, T>()
  return (facts) => known.get(facts) ?? known.set(facts, compute(facts)).get(facts)!
}

const owners = oncePerFleet(({ nodes }) => {
  const held = nodes.flatMap((node) => (node.ports?.interfaces ?? []).map(({ address }) => ({ address, node })))
  const sole = groupBy(held, ({ address }) => address).filter((all) => all.every(({ node }) => node === all[0]!.node))
  return new Map(sole.map(([first]) => [first!.address, first!.node]))
})

/** The one examined host that holds an address. */
export function holderOf(address: string, facts: ClusterFacts): NodeFacts | undefined {
  return owners(facts).get(address)
}

export function interfaceAt({ ports }: NodeFacts, address = ports?.address): Interface | undefined {
  return ports?.interfaces.find((each) => each.address === address)
}

export function subnetOf({ address, prefix }: Interface): string {
  const width = address.includes(':') ? 128 : 32
  const hostBits = BigInt(width - prefix)
  return `${numberToIp((ipToNumber(address)! >> hostBits) << hostBits, width)}/${prefix}`
}

/** The address from which a host most likely sends there. */
export function sourceFor({ ports }: NodeFacts, destination: string): string | undefined {
  const all = (ports?.interfaces ?? []).filter(({ address }) => address.includes(':') === destination.includes(':'))
  const near = all.find(({ address, prefix }) => isInRange(destination, `${address}/${prefix}`))
  return (near ?? all.find(({ address }) => address === ports?.address) ?? all[0])?.address
}
