import { PART, type ClusterFacts, type NodeFacts } from '#controller/doctor/check.ts'
import { adviceFor, describe } from '../firewall/advice.ts'
import { CLIENT_PORT, obstacleAt } from '../firewall/flows.ts'
import { sourceFor } from '../network/fleet.ts'

/** A fault that breaks one of these on a node leaves it without Services. */
export const UNDER_SERVICES = ['kube-proxy', 'cni', PART.kubelet, PART.runtime, PART.pods, PART.readiness]

/** The first control plane that could ask the API about the add-ons. */
export function addonWitness({ planes }: ClusterFacts): NodeFacts | undefined {
  return planes.find(({ serviceAddons }) => serviceAddons)
}

export function serviceDialOf({ dials }: NodeFacts) {
  return dials?.find(({ kind }) => kind === 'service')
}

/** The rule of a host that stops its own packets to a Service, or to the pods behind it. */
export function ownRuleAgainst(node: NodeFacts, protocol: string, port: number, addresses: string[]) {
  const obstacles = addresses.flatMap((destination) => {
    const source = sourceFor(node, destination)
    const packet = { protocol, destination, port, sourcePort: CLIENT_PORT, state: 'new' as const }
    const obstacle = source ? obstacleAt(node, { ...packet, source }, 'out') : undefined
    return obstacle && !obstacle.doubt ? obstacle : []
  })
  // Pods come and go, so the opening names no address.
  return obstacles[0] && { evidence: describe(obstacles[0]), advice: adviceFor(obstacles, [{ protocol, port }]) }
}
