import { defineCheck, PART, type NodeFacts } from '#controller/doctor/check.ts'
import { groupBy } from '#lib/data.ts'
import { ipToNumber, numberToIp } from '#lib/ip.ts'
import { SERVICE_TIMEOUT } from '../shared/errors.ts'
import { DNS_TIMEOUT } from '../shared/network/errors.ts'
import { adviceFor, describe } from '../shared/firewall/advice.ts'
import { CLIENT_PORT, obstacleAt, ruleKey, type Obstacle } from '../shared/firewall/flows.ts'
import { interfaceAt, oncePerFleet, POD_NETWORK } from '../shared/network/fleet.ts'

interface Pod {
  device: string
  address: string
}

/** A rule about some other port is taken to be meant. */
const SAMPLES = [
  { protocol: 'tcp', port: 8080 },
  { protocol: 'udp', port: 53 },
]

/** Two, so that each node has one on another. */
const somePods = oncePerFleet(({ nodes }) => nodes.flatMap((node) => podOn(node)?.address ?? []).slice(0, 2))

export default defineCheck({
  id: 'blocked-forwarding',
  finds: "a FORWARD policy or rule, as Docker, ufw and firewalld set, that drops pods' traffic",
  after: ['blocked-overlay'],
  before: ['pending-restart'],
  explains: [
    { ...DNS_TIMEOUT, rank: 2, cause: "a firewall does not forward pods' packets" },
    { ...SERVICE_TIMEOUT, cause: "a firewall does not forward pods' packets" },
  ],
  needs: ['ports', 'podLinks', 'firewall'],
  uses: ['cni'],
  evaluate(node, facts) {
    const pod = node.firewall?.length ? podOn(node) : undefined
    if (!pod) return []
    const remote = somePods(facts).find((address) => address !== pod.address)
    const range = facts.planes.find(({ ports }) => ports?.podRange)?.ports!.podRange ?? 'POD_RANGE'
    return groupBy(obstaclesTo(pod, remote, node), ruleKey).map((obstacles) => {
      const { packet } = obstacles[0]!
      const isOnlyDns = obstacles.every((each) => each.packet.port === 53)
      return {
        subject: ruleKey(obstacles[0]!),
        severity: 'error',
        message: `The firewall does not forward pods' ${isOnlyDns ? 'DNS queries' : 'traffic'}`,
        evidence: [
          ...describe(obstacles[0]!),
          `a packet from ${packet.source} on ${packet.in ?? 'the uplink'} to ${packet.destination} on ${packet.out ?? 'the uplink'} meets that`,
        ],
        symptoms: ['the Node is Ready, but its pods time out on DNS, Services or other pods'],
        advice: adviceFor(obstacles, [{ source: range }, { destination: range }]),
        breaks: [POD_NETWORK, PART.webhooks],
      }
    })
  },
})

/** A pod that the node has, or may have. Cilium and Open vSwitch forward by themselves, and get none. */
function podOn({ podLinks, cni }: NodeFacts): Pod | undefined {
  const [file, route] = [cni?.files[0], podLinks?.route]
  if (route?.device.startsWith('cali')) return { device: route.device, address: route.destination }
  const device = file?.bridge
  const range = route && route.device === device ? route.destination : (file?.subnets[0] ?? cni?.flannelRanges[0])
  const first = ipToNumber(range?.split('/')[0] ?? '')
  return device && first ? { device, address: numberToIp(first + 2n, range!.includes(':') ? 128 : 32) } : undefined
}

/** With no other node, the pod talks to one beside it. */
function obstaclesTo(pod: Pod, remote: string | undefined, node: NodeFacts): Obstacle[] {
  const way = node.podLinks?.tunnels.find(({ isRouted }) => isRouted)?.name ?? interfaceAt(node)?.device?.name
  const other = remote ? { device: way, address: remote } : pod
  const directions = [
    [pod, other],
    [other, pod],
  ] as const
  return SAMPLES.flatMap((sample) =>
    directions.flatMap(([from, to]) => {
      const ends = { source: from.address, in: from.device, destination: to.address, out: to.device }
      const obstacle = obstacleAt(node, { ...sample, ...ends, sourcePort: CLIENT_PORT, state: 'new' }, 'through')
      return obstacle && !obstacle.doubt ? obstacle : []
    }),
  )
}
