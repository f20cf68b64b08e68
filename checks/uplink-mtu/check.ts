import { defineCheck, isNode } from '#controller/doctor/check.ts'
import { groupBy, shellQuote } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import { HANDSHAKE_TIMEOUT } from '../shared/network/errors.ts'
import { interfaceAt, oncePerFleet, subnetOf } from '../shared/network/fleet.ts'

const ETHERNET_MTU = 1500

/** For each subnet, the MTU that most of its nodes have. A router between subnets tells senders what fits. */
const usualBySubnet = oncePerFleet(({ nodes }) => {
  const uplinks = nodes.filter(isNode).flatMap((node) => {
    const uplink = interfaceAt(node)
    return uplink?.device?.mtu ? { host: node.host, subnet: subnetOf(uplink), mtu: uplink.device.mtu } : []
  })
  const weight = (same: typeof uplinks) => same.length + (same[0]!.mtu === ETHERNET_MTU ? 0.5 : 0)
  const largestFirst = groupBy(uplinks, ({ subnet, mtu }) => `${subnet} ${mtu}`).sort((a, b) => weight(b) - weight(a))
  return new Map(largestFirst.toReversed().map((same) => [same[0]!.subnet, same]))
})

export default defineCheck({
  id: 'uplink-mtu',
  finds: 'a node whose network device has another MTU than the other nodes of its subnet',
  after: ['blocked-vrrp'],
  before: ['pending-restart'],
  explains: [{ ...HANDSHAKE_TIMEOUT, rank: 1, cause: "the hosts' MTUs differ, so large packets are lost" }],
  needs: ['ports'],
  evaluate(node, facts) {
    const uplink = isNode(node) ? interfaceAt(node) : undefined
    const usual = uplink && usualBySubnet(facts).get(subnetOf(uplink))
    if (!usual || !uplink.device?.mtu || uplink.device.mtu === usual[0]!.mtu) return []
    const [{ name, mtu }, wanted] = [uplink.device, usual[0]!.mtu]
    return [
      {
        subject: name,
        severity: 'warning',
        message: 'The MTU differs from that of the other nodes',
        evidence: [
          `${name} has MTU ${mtu}`,
          `in ${subnetOf(uplink)}, it is ${wanted} on ${listSome(usual.map(({ host }) => host))}`,
        ],
        symptoms: ['small packets pass and large ones are lost, so TLS handshakes and downloads hang'],
        advice: `Give all of them the MTU that the network carries. If that is ${wanted}, run \`ip link set ${shellQuote(name)} mtu ${wanted}\` here, and correct the host's network settings.`,
        breaks: ['the MTU'],
      },
    ]
  },
})
