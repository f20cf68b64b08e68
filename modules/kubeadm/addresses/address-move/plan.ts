import type { Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { hostsEntries } from '#agent/formats/address-text.ts'
import { nodeAddressesIn, parseAddress, splitHostPort } from '#agent/formats/address.ts'
import { addressOfField, subnetOf } from '#agent/formats/network-edit.ts'
import { isOnTrial, readExtraAddress } from '#agent/kubeadm/address-trial.ts'
import { readEndpoints, resolveOn } from '#agent/kubeadm/api-route.ts'
import { findVips } from '#agent/kubeadm/balancers.ts'
import { askNeighbour, refuseTaken } from '#agent/os/neighbours.ts'
import { badArguments, NodemendError, refuse } from '#lib/errors.ts'
import { isInRange } from '#lib/ip.ts'
import type { Addressing } from '#protocol/network.ts'
import { findHeld, readRoutes, wordAfter } from '../interfaces.ts'
import type { AddressMove } from '../move.ts'
import { findNetworkManager, gives, refuseDhcp, type NetworkManager } from '../network-manager.ts'
import { SAVED_MOVE } from '../saved-move.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.addressMove>

export const addressMove: Planner<typeof specs.addressMove> = async (args, host) => {
  if (!host.live) throw new NodemendError('not-live', 'it needs a running host, and nodemend_root is set')
  const held = host.network().addresses()
  const isHeld = (address: string) => held.some((each) => each.address === address)
  const ipv6 = nodeAddressesIn(args.to).find((address) => address.includes(':') && !isHeld(address))
  if (ipv6) refuse(`nodemend sets only IPv4 addresses, and ${ipv6} is IPv6`, 'Add that one by hand, and run again.')
  const [from, to] = [args.from, args.to].map((list) => nodeAddressesIn(list).find((each) => !each.includes(':')))
  const [extra, saved] = [readExtraAddress(host), SAVED_MOVE.read(host)?.move]
  if (extra && extra.address !== to && extra.address !== from) {
    refuse(
      `The host still has ${extra.address} from a move that was not finished`,
      'Finish that move by giving it as node_ip, or roll that run back.',
    )
  }
  if (!to || from === to) return { result: {} }
  const isBegun = saved?.to.address === to && saved.from.address === from
  // What the host had is gone from its interface by now.
  if (isBegun && isHeld(to) && !isHeld(from!)) return { result: { move: saved } }
  if (isHeld(to) && !(isBegun && (extra || isOnTrial(host)))) return { result: {} }

  const { move, manager } = await planMove(from, to, args, host)
  if (!isHeld(to)) await requireFree(move, host)
  const about = `${move.interface} (${manager.name}): ${describe(move.from)} → ${describe(move.to)}`
  return { result: { move, about }, warnings: await warningsFor(move, manager, host) }
}

async function planMove(old: string | undefined, address: string, args: Args, host: Host) {
  const held = old && (await findHeld(host, old))
  if (!held) {
    refuse(
      old ? `The host has neither ${old} nor ${address}` : `It is not known which address ${address} is to replace`,
      'Set previous_ip to the address that the node has now.',
    )
  }
  if (held.dynamic) refuseDhcp(old, `it is a lease on ${held.interface}`)
  const manager = await findNetworkManager(host, held.interface, [old])
  if (gives(manager, address))
    refuse(`The files of ${manager.name} have ${address} already`, 'Remove it from them, and run again.')
  const route = (await readRoutes(host, held.interface)).find(([to]) => to === 'default')
  const from = { address: old, prefix: held.prefix, gateway: wordAfter('via', route) }
  const to = { address, prefix: args.prefix ?? from.prefix, gateway: args.gateway ?? from.gateway }
  const move = { interface: held.interface, label: held.label, from, to }
  requireSound(move)
  requireRoutes(move, manager)
  return { move, manager }
}

function requireSound({ interface: name, from, to }: AddressMove): void {
  if (to.prefix < 1 || to.prefix > 32)
    throw badArguments(`node_prefix is ${to.prefix}`, 'Give the length of the prefix, such as 24.')
  if (to.gateway !== undefined && parseAddress(to.gateway)?.family !== 4)
    throw badArguments(`node_gateway is \`${to.gateway}\`, which is not an IPv4 address`, 'Give a bare address.')
  const { network, broadcast, range } = subnetOf(to)
  if ([to.gateway, ...(to.prefix < 31 ? [network, broadcast] : [])].includes(to.address))
    refuse(`${to.address} is not an address for a host in ${range}`, 'Correct node_ip, node_prefix or node_gateway.')
  if (!to.gateway) return
  if (!from.gateway)
    refuse(`${name} has no default route, so it has no gateway to change`, 'Leave node_gateway out for this host.')
  // Some providers give a host a /32, and a gateway that is on the link all the same.
  if (isInRange(to.gateway, range) || !isInRange(from.gateway, subnetOf(from).range)) return
  refuse(
    `The gateway ${to.gateway} is outside ${range}`,
    'Set node_gateway to the router of the new subnet, or correct node_prefix.',
  )
}

function requireRoutes({ from, to }: AddressMove, { files, name }: NetworkManager): void {
  const gateways = files.flatMap(({ path, fields }) =>
    fields.filter(({ role }) => role === 'gateway').map((field) => ({ path, address: addressOfField(field) })),
  )
  if (to.gateway !== from.gateway && !gateways.some(({ address }) => address === from.gateway)) {
    refuse(
      `The gateway ${from.gateway} is in none of the files that ${name} has for this interface`,
      'If it comes from DHCP or a routing daemon, set the address by hand, and run change-node-ip without set_address.',
    )
  }
  const left = gateways.find(({ address }) => address !== from.gateway && isLeftBehind(address, from, to))
  if (left) {
    refuse(
      `${left.path} has a route through ${left.address}, which is outside ${subnetOf(to).range}`,
      `Remove that route or lead it through ${from.gateway ?? 'another interface'}, and run again.`,
    )
  }
}

/** In another subnet, only a machine that answers through the router can be seen before the address is added. */
async function requireFree({ interface: name, from, to: { address } }: AddressMove, host: Host): Promise<void> {
  const owner = isInRange(address, subnetOf(from).range)
    ? await askNeighbour(host, name, address)
    : (await host.network().canConnect(address, 22, 1)) && 'that answers there on port 22'
  if (owner) refuseTaken(address, owner)
}

async function warningsFor({ from, to }: AddressMove, { files }: NetworkManager, host: Host): Promise<string[]> {
  const servers = files.flatMap(({ path, fields }) =>
    fields
      .filter((field) => field.role === 'dns' && isLeftBehind(field.value, from, to))
      .map(({ value }) => `${path} keeps the DNS server ${value}, which is in the subnet that the host leaves.`),
  )
  const vips = findVips(host)
    .filter(({ address }) => isLeftBehind(address, from, to))
    .map(
      ({ address }) =>
        `The VIP ${address} stays in the subnet that the host leaves. It works only if that is still routed to this link.`,
    )
  const names: string[] = []
  for (const { endpoint } of readEndpoints(host)) {
    const name = splitHostPort(endpoint).host
    const isEdited = parseAddress(name) || hostsEntries(host.files.readText('/etc/hosts') ?? '', [name]).length > 0
    if (isEdited || !(await resolveOn(host, name)).includes(from.address)) continue
    names.push(
      `DNS leads ${name} to ${from.address}. The run stops before it drops that address, until the name leads to ${to.address}.`,
    )
  }
  return [...servers, ...vips, ...names]
}

function isLeftBehind(address: string, from: Addressing, to: Addressing): boolean {
  return isInRange(address, subnetOf(from).range) && !isInRange(address, subnetOf(to).range)
}

function describe({ address, prefix, gateway }: Addressing): string {
  return `${address}/${prefix}${gateway ? ` via ${gateway}` : ''}`
}
