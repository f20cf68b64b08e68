// A host's network devices, from /sys and /proc.
import { join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { hostsEntries } from '#agent/formats/address-text.ts'
import { nodeAddressesIn, parseAddress } from '#agent/formats/address.ts'
import { parseRoutes, parseSockets, type Route } from '#agent/formats/proc-net.ts'
import { INNER_INTERFACE, recordedAddresses } from '#agent/kubeadm/api-route.ts'
import { CNI_DIR } from '#agent/kubeadm/cni.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { orUndefined } from '#lib/data.ts'
import type { Interface, Tunnel } from '#protocol/network.ts'

const DEVICES = '/sys/class/net'
const [IFF_UP, IFF_NOARP] = [0x1, 0x80]
/** The devices by which the known CNIs wrap pods' packets. Another tunnel may lead anywhere. */
const TUNNELS: [RegExp, Tunnel['kind']][] = [
  [/^(?:flannel(?:-v6)?\.\d+|vxlan(?:-v6)?\.calico|cilium_vxlan|vxlan_sys_\d+|vxlan-6784)$/, 'VXLAN'],
  [/^(?:cilium_geneve|genev_sys_\d+)$/, 'Geneve'],
  [/^(?:flannel-wg(?:-v6)?|(?:wireguard|wg-v6)\.cali|cilium_wg0|antrea-wg0)$/, 'WireGuard'],
  [/^(?:tunl0|flannel\.ipip)$/, 'IPIP'],
]
/** These exist whether or not the CNI sends anything through them. */
const OFTEN_IDLE = /^tunl0$|\.cali/
const POD_DEVICE = /^(?:cni\d|cbr0|kube-bridge|cali\w{11})$/

/** Those by which other hosts may reach it. */
export function readInterfaces(host: Host): Interface[] {
  const isOuter = (name: string) => !INNER_INTERFACE.test(name) && !TUNNELS.some(([pattern]) => pattern.test(name))
  const all = host.network().addresses()
  return all.flatMap(({ interface: label, address: given, prefix }) => {
    const [name, [address]] = [label.replace(/:.*/, ''), nodeAddressesIn([given])]
    if (!address || !isOuter(name) || name.startsWith('veth')) return []
    // Packets for an address on loopback or on a dummy come in by some other device.
    const isEthernet = numberOf(host, name, 'type') === 1
    const isStandIn = name === 'lo' || (isEthernet && numberOf(host, name, 'flags') & IFF_NOARP)
    return { address, prefix, device: isStandIn ? undefined : { name, mtu: numberOf(host, name, 'mtu') } }
  })
}

/** As kubelet picks it: by its settings, by the node's name, or by the default route. */
export function nodeAddress(host: Host, interfaces = readInterfaces(host)): string | undefined {
  const named = [...recordedAddresses(host), ...addressesFor(host, nodeName(host))]
  const way = readRoutes(host).find(({ isDefault }) => isDefault)?.device
  const byDefault = interfaces.find(({ device, address }) => device?.name === way && !address.includes(':'))
  const held = named.find((address) => interfaces.some((each) => each.address === address))
  return held ?? (byDefault ?? interfaces[0])?.address
}

/** Without DNS, which may take seconds to fail. */
export function addressesFor({ files }: Host, name: string): string[] {
  const literal = parseAddress(name)?.text
  return literal ? [literal] : hostsEntries(files.readText('/etc/hosts') ?? '', [name.toLowerCase()])
}

export function readRoutes({ files }: Host): Route[] {
  return parseRoutes(files.readText('/proc/net/route') ?? '')
}

export async function readTunnels(host: Host, routes: Route[]): Promise<Tunnel[]> {
  const tunnels = host.files.list(DEVICES).map(async (name): Promise<Tunnel | []> => {
    const kind = TUNNELS.find(([pattern]) => pattern.test(name))?.[1]
    const isRouted = routes.some(({ device }) => device === name)
    if (!kind || !(numberOf(host, name, 'flags') & IFF_UP) || (OFTEN_IDLE.test(name) && !isRouted)) return []
    const over = host.files.list(join(DEVICES, name)).find((entry) => entry.startsWith('lower_'))
    const port = kind === 'IPIP' ? undefined : await portOf(host, name, kind)
    return { name, kind, port, mtu: numberOf(host, name, 'mtu'), over: over?.slice('lower_'.length), isRouted }
  })
  return (await Promise.all(tunnels)).flat()
}

/** Only `wg` can ask WireGuard for its port, so the CNI's usual one is taken if it is open. */
async function portOf(host: Host, name: string, kind: Tunnel['kind']): Promise<number | undefined> {
  if (kind === 'WireGuard') {
    const usual = name.startsWith('cilium') ? 51871 : name.includes('v6') ? 51821 : 51820
    return parseSockets(host.files.readText('/proc/net/udp') ?? '').find(({ port }) => port === usual)?.port
  }
  const shown = await host.query(['ip', '-details', 'link', 'show', name], { timeout: 2 }).catch(() => undefined)
  return Number(/ dstport (\d+)/.exec(shown?.stdout ?? '')?.[1]) || undefined
}

/** The largest that pods have, or that new ones will get. */
export function readPodMtu(host: Host): { place: string; mtu: number } | undefined {
  const { files } = host
  const devices = files.list(DEVICES).flatMap((name) => {
    if (!POD_DEVICE.test(name)) return []
    const ports = files.list(join(DEVICES, name, 'brif'))
    // A bridge falls back to 1500 when its last pod has gone.
    const isIdle = ports.length === 0 && !name.startsWith('cali') && numberOf(host, name, 'mtu') === 1500
    return isIdle ? [] : [name, ...ports]
  })
  const file = files.list(CNI_DIR).find((name) => /\.(?:conf|conflist|json)$/.test(name))
  const path = join(CNI_DIR, file ?? '')
  const setting = files.stat(path)?.type === 'file' ? /"mtu"\s*:\s*(\d+)/.exec(files.readText(path)!) : null
  const all = [
    ...(setting ? [{ place: path, mtu: Number(setting[1]) }] : []),
    ...devices.map((name) => ({ place: name, mtu: numberOf(host, name, 'mtu') })),
  ]
  return all.sort((a, b) => b.mtu - a.mtu)[0]
}

/** A route to pods of this host. */
export function podRouteIn(routes: Route[]): Pick<Route, 'device' | 'destination'> | undefined {
  const route = routes.find(({ device, hasGateway }) => !hasGateway && POD_DEVICE.test(device))
  return route && { device: route.device, destination: route.destination }
}

/** 0 if the device has just gone. */
function numberOf({ files }: Host, device: string, attribute: string): number {
  return Number(orUndefined(() => files.readText(join(DEVICES, device, attribute))) ?? 0)
}
