// Follows a connection through the firewalls at both of its ends.
import type { ClusterFacts, NodeFacts } from '#controller/doctor/check.ts'
import { following } from '#controller/doctor/dial-plan.ts'
import { groupBy, unique } from '#lib/data.ts'
import { holderOf, interfaceAt, oncePerFleet } from '../network/fleet.ts'
import { findBlock, type Block, type Packet, type Way } from './walk.ts'

export interface Flow extends Pick<Packet, 'protocol' | 'source' | 'destination' | 'port' | 'sourcePort'> {
  from: NodeFacts
  /** Absent if that host was not examined. */
  to?: NodeFacts
}

export interface Obstacle extends Block {
  /** The host whose firewall it is. */
  node: NodeFacts
  packet: Packet
  way: Way
}

/** One from the range that Linux gives to clients. */
export const CLIENT_PORT = 45_678

/** Only TCP has answers that belong to the same connection. */
export function obstacleTo(flow: Flow, state: Packet['state'] = 'new'): Obstacle | undefined {
  const { from, to, protocol, source, destination, port, sourcePort = port && CLIENT_PORT } = flow
  const deviceOf = (node: NodeFacts | undefined, address: string) =>
    from === to ? 'lo' : node && (interfaceAt(node, address) ?? interfaceAt(node))?.device?.name
  const [near, far] = [deviceOf(from, source), deviceOf(to, destination)]
  const request: Packet = { protocol, source, destination, sourcePort, port, state }
  const answer: Packet = {
    protocol,
    source: destination,
    destination: source,
    sourcePort: port,
    port: sourcePort,
    state: 'established',
  }
  const sent = (packet: Packet) => [
    obstacleAt(from, { ...packet, out: near }, 'out'),
    obstacleAt(to, { ...packet, in: far }, 'in'),
  ]
  const answered = () => [
    obstacleAt(to, { ...answer, out: far }, 'out'),
    obstacleAt(from, { ...answer, in: near }, 'in'),
  ]
  const found = [
    ...sent(request),
    ...(protocol === 'tcp' ? [...answered(), ...sent({ ...request, state: 'established' })] : []),
  ]
  return found.find((each) => each && !each.doubt) ?? found.find(Boolean)
}

export function obstacleAt(node: NodeFacts | undefined, packet: Packet, way: Way): Obstacle | undefined {
  const block = node?.firewall?.length ? findBlock(node.firewall, packet, way) : undefined
  return block && { ...block, node: node!, packet, way }
}

/** Tells one rule of a host from the others, and does not change while that rule stays. */
export function ruleKey({ table, chain, rule }: Block): string {
  return `${table.tool} ${table.name} ${chain.name} ${rule?.text ?? 'policy'}`
}

/** Those whose obstacle is on this host, a group for each rule. */
export function byRuleOn<T extends { obstacle?: Obstacle }>(
  node: NodeFacts,
  all: T[],
): (T & { obstacle: Obstacle })[][] {
  const own = all.filter((each): each is T & { obstacle: Obstacle } => each.obstacle?.node === node)
  return groupBy(own, ({ obstacle }) => ruleKey(obstacle))
}

/**
 * The pairs of nodes for which the pod network is judged, each in both directions. A node is paired with a few
 * neighbours, the control planes, and the nodes that its own rules single out.
 */
export const nodePairs = oncePerFleet((facts): [NodeFacts, NodeFacts][] => {
  const ring = facts.nodes.filter(({ podLinks, ports }) => podLinks && ports)
  const pairs = ring.flatMap((node, place) => {
    const others = unique([...following(ring, place), ...facts.planes, ...singledOut(node, facts)])
    return others
      .filter((other) => other !== node && other.podLinks && other.ports)
      .flatMap((other) => [
        [node, other],
        [other, node],
      ])
  })
  return groupBy(pairs, ([from, to]) => `${from!.host} ${to!.host}`).map(([first]) => first as [NodeFacts, NodeFacts])
})

function singledOut({ firewall = [] }: NodeFacts, facts: ClusterFacts): NodeFacts[] {
  const rules = firewall.flatMap(({ chains }) => chains).flatMap((chain) => chain.rules)
  const values = rules.flatMap(({ action, matches }) =>
    action === 'drop' ? matches.flatMap((match) => match.values) : [],
  )
  return values.flatMap((value) => holderOf(value.replace(/\/(?:32|128)$/, ''), facts) ?? [])
}
