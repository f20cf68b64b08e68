import { defineCheck, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import type { Tunnel } from '#protocol/network.ts'
import { HANDSHAKE_TIMEOUT } from '../shared/network/errors.ts'

/** The bytes that each adds to a packet over IPv4. */
const HEADERS: Record<Tunnel['kind'], number> = { VXLAN: 50, Geneve: 50, WireGuard: 60, IPIP: 20 }
const MORE_OVER_IPV6 = 20
/** Cilium and Open vSwitch give these a large MTU, and limit pods in other ways. */
const UNLIMITED = /^cilium_|_sys_|^vxlan-6784$/

export default defineCheck({
  id: 'pod-mtu',
  finds: "pods, their bridge or the CNI's tunnel with a larger MTU than the node's network device can carry",
  after: ['uplink-mtu'],
  before: ['pending-restart'],
  explains: [{ ...HANDSHAKE_TIMEOUT, rank: 2, cause: "pods' packets are too large for the host's network" }],
  needs: ['ports', 'podLinks'],
  evaluate(node): Draft[] {
    const { tunnels: all = [], largestMtu: pods } = node.podLinks ?? {}
    const tunnels = all.filter(({ name }) => !UNLIMITED.test(name))
    const carrier = tunnels.filter(({ isRouted }) => isRouted).sort((a, b) => HEADERS[b.kind] - HEADERS[a.kind])[0]
    const excesses = [
      ...tunnels.flatMap((tunnel) => excess(node, tunnel.name, tunnel.mtu, tunnel)),
      ...(pods ? excess(node, pods.place, pods.mtu, carrier) : []),
    ]
    if (excesses.length === 0) return []
    const most = Math.min(...excesses.map(({ room }) => room))
    return [
      {
        subject: 'mtu',
        severity: 'warning',
        message: "The pod network's MTU is larger than the host's network allows",
        evidence: excesses.map(({ text }) => text),
        symptoms: ["pods' small requests work, and their TLS handshakes and large answers hang"],
        advice: `Set the MTU in the CNI's settings to at most ${most}, restart the CNI's pod, and recreate the node's pods. flannel works it out by itself when it makes its device anew.`,
        follows: ['the MTU'],
      },
    ]
  },
})

/** Unless a tunnel is bound to a device, the CNI may use any, so the one with the most room counts. */
function excess({ ports }: NodeFacts, place: string, mtu: number, tunnel?: Tunnel): { room: number; text: string }[] {
  const devices = (ports?.interfaces ?? []).flatMap(({ device }) => (device?.mtu ? device : []))
  const uplink = tunnel?.over
    ? devices.find(({ name }) => name === tunnel.over)
    : devices.sort((a, b) => b.mtu - a.mtu)[0]
  const isUnknown =
    !uplink || (!tunnel?.over && ports!.interfaces.some((each) => each.address === ports!.address && !each.device))
  if (isUnknown) return []
  const header = tunnel ? HEADERS[tunnel.kind] + (tunnel.name.includes('v6') ? MORE_OVER_IPV6 : 0) : 0
  const room = uplink.mtu - header
  const less = tunnel ? `, which leaves ${room} after the ${header} bytes of ${tunnel.kind}` : ''
  return mtu > room ? [{ room, text: `${place} has MTU ${mtu}, and ${uplink.name} has ${uplink.mtu}${less}` }] : []
}
