// What carries pods' packets and routes from node to node, and which rules are in its way.
import type { NodeFacts } from '#controller/doctor/check.ts'
import { isInRange } from '#lib/ip.ts'
import { BGP_PORT, type Tunnel } from '#protocol/network.ts'
import { nodePairs, obstacleTo, type Flow, type Obstacle } from '../shared/firewall/flows.ts'
import { oncePerFleet } from '../shared/network/fleet.ts'

export interface Blocked {
  from: NodeFacts
  to: NodeFacts
  /** "VXLAN (UDP port 8472)" */
  carrier: string
  device?: string
  obstacle: Obstacle
  /** Both ends use the same ports, so a firewall may take a packet for the answer to one of its host's own. */
  isPatchy?: boolean
}

export const blockedCarriers = oncePerFleet((facts): Blocked[] =>
  nodePairs(facts).flatMap(([from, to]) => [
    ...from.podLinks!.tunnels.flatMap((each) => ofTunnel(from, to, each)),
    ...ofBgp(from, to),
  ]),
)

function ofTunnel(from: NodeFacts, to: NodeFacts, { name, kind, port, over }: Tunnel): Blocked[] {
  const twin = to.podLinks!.tunnels.find((each) => each.name === name)
  if (!twin || (kind !== 'IPIP' && !port) || name.includes('v6') !== from.ports!.address.includes(':')) return []
  // flannel's device outlasts a change of CNI.
  if (name.startsWith('flannel') && !['flannel', 'canal', undefined].includes(from.cni?.files[0]?.cni)) return []
  const packet =
    kind === 'IPIP'
      ? { protocol: 'ipencap' }
      : { protocol: 'udp', port, sourcePort: kind === 'WireGuard' ? port : undefined }
  const flows = flowsBetween(from, to, packet, [over, twin.over])
  const obstacle = commonObstacle(flows)
  if (!obstacle) return []
  const isPatchy = (kind === 'IPIP' || kind === 'WireGuard') && !obstacleTo(flows[0]!, 'established')
  return [
    { from, to, carrier: `${kind} (${port ? `UDP port ${port}` : 'IP protocol 4'})`, device: name, obstacle, isPatchy },
  ]
}

/** Either side may open a session. Nodes that all have one may well peer with a router, and not with each other. */
function ofBgp(from: NodeFacts, to: NodeFacts): Blocked[] {
  const sessions = [from, to].map(({ ports }) => ports!.bgpSessions)
  if (sessions.includes(undefined) || !sessions.includes(0)) return []
  const packet = { protocol: 'tcp', port: BGP_PORT }
  const [obstacle, back] = [flowsBetween(from, to, packet), flowsBetween(to, from, packet)].map(commonObstacle)
  if (!obstacle || !back) return []
  return [
    { from, to, carrier: `BGP (TCP port ${BGP_PORT})`, obstacle: { ...obstacle, doubt: obstacle.doubt ?? back.doubt } },
  ]
}

/** Where a tunnel is bound to no device, the CNI may have picked any network that the two share. */
function flowsBetween(
  from: NodeFacts,
  to: NodeFacts,
  packet: Pick<Flow, 'protocol' | 'port' | 'sourcePort'>,
  devices: (string | undefined)[] = [],
): Flow[] {
  const [near, far] = [from, to].map(({ ports }, end) => {
    const ofFamily = ports!.interfaces.filter(({ address }) => address.includes(':') === ports!.address.includes(':'))
    const bound = ofFamily.find(({ device }) => device && device.name === devices[end])
    return { main: bound?.address ?? ports!.address, all: bound ? [bound] : ofFamily }
  })
  const shared = near!.all.flatMap(({ address: source, prefix }) =>
    far!.all.flatMap(({ address }) =>
      address !== source && isInRange(address, `${source}/${prefix}`) ? { source, destination: address } : [],
    ),
  )
  const ends = shared.length > 0 ? shared : [{ source: near!.main, destination: far!.main }]
  return ends.map((each) => ({ from, to, ...packet, ...each }))
}

function commonObstacle(flows: Flow[]): Obstacle | undefined {
  const obstacles = flows.map((flow) => obstacleTo(flow))
  return obstacles.includes(undefined) ? undefined : (obstacles.find((each) => each!.doubt) ?? obstacles[0])
}
