import type { Host, Planner } from '#agent/api/plan.ts'
import { endpointOf } from '#agent/formats/address-fields.ts'
import { addressesIn, hostsEntries } from '#agent/formats/address-text.ts'
import { nodeAddressesIn, parseAddress, splitHostPort } from '#agent/formats/address.ts'
import { internalAddresses, type Node } from '#agent/formats/kube-objects.ts'
import { recordedAddresses, resolveOn } from '#agent/kubeadm/api-route.ts'
import { readCredentials } from '#agent/kubeadm/credentials.ts'
import { nodeName, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { discover } from '#agent/kubeadm/topology.ts'
import { badArguments, refuse } from '#lib/errors.ts'
import { NODE_ANNOTATION } from '../cluster-objects.ts'
import type { ClusterAddresses, NodeAddresses } from '../mapping.ts'
import { readSavedMapping } from '../saved-mapping.ts'
import type * as specs from './spec.ts'

export const nodeAddresses: Planner<typeof specs.nodeAddresses> = async (args, host) => {
  const name = nodeName(host)
  const kubelet = readKubelet(host)
  const { roles, addresses, etcd, etcdServers = [], routes, balancers, vips, installers } = await discover(host)
  const isApiServer = roles.includes('control-plane')
  if (roles.length === 0 && vips.length === 0) {
    refuse(
      `This host is not a node: it has no ${kubelet.kubeconfig}, no etcd and no balancer`,
      'Leave it out with --limit.',
    )
  }
  const held = host.live ? addresses : undefined
  const kubeconfig = isApiServer ? '/etc/kubernetes/admin.conf' : roles.includes('worker') && kubelet.kubeconfig
  const peerUrl = etcd?.peerUrls[0]
  const [peerAddress] = nodeAddressesIn(addressesIn(peerUrl ?? ''))
  const bound = [
    ...balancers.flatMap(({ listens }) => listens),
    ...vips.flatMap(({ sources }) =>
      sources.flatMap((path) => host.files.readText(path)?.match(/^\s*unicast_src_ip.*/m) ?? []),
    ),
  ]
  const hinted = [
    ...hostsEntries(host.files.readText('/etc/hosts') ?? '', [name]),
    ...(kubeconfig ? [] : addressesIn(bound.join(' '))),
  ]
  const etcdAddresses = await Promise.all(
    etcdServers.map((url) => resolveOn(host, splitHostPort(endpointOf(url) ?? url).host)),
  )
  const wanted = parseNodeAddresses(args.wanted ?? [], 'node_ip')
  const previous = parseNodeAddresses(args.previous ?? [], 'previous_ip')
  const dialled = wanted.length === 0 || args.setting ? await resolveDialled(args.reached_at, host, held) : []
  // Neither a Node nor a member tells which address a host that is only a balancer is to give up.
  const isUnrecorded = args.setting && !kubeconfig && !etcd && wanted.some((address) => !held?.includes(address))
  const unrecorded = isUnrecorded ? [...hinted.filter((address) => held?.includes(address)), ...dialled] : []
  const node: NodeAddresses = {
    name,
    control_plane: isApiServer || etcd !== undefined,
    roles,
    peer: peerAddress ? { address: peerAddress, port: new URL(peerUrl!).port } : undefined,
    etcd_servers: nodeAddressesIn(etcdAddresses.flat()),
    wanted: wanted.length > 0 ? requireHeld(wanted, args.setting ? undefined : held) : dialled,
    held,
    setting: args.setting || undefined,
    previous: previous.length > 0 ? previous : unrecorded.slice(0, 1),
    recorded: recordedAddresses(host),
    hinted: nodeAddressesIn(hinted).filter((address) => !vips.some((vip) => vip.address === address)),
    serving_bootstrap:
      kubelet.config.serverTLSBootstrap === true || kubelet.flags['rotate-server-certificates'] === 'true',
    endpoint: kubeconfig ? endpointOf(readCredentials(host.files, kubeconfig).server) : undefined,
    routes: routes.map(({ endpoint, way, addresses: at }) => ({ endpoint, way, addresses: at })),
    vips: vips.map(({ address }) => address),
    installers: installers.map((installer) => installer.name),
    saved: readSavedMapping(host)?.mapping,
  }
  return { result: { node }, unverified: held ? [] : ['that the host holds its new address'] }
}

export const nodeAddressesInCluster: Planner<typeof specs.nodeAddressesInCluster> = async (_, host) => {
  const entries = (await host.api().list<Node>('/api/v1/nodes')).map((node): [string, ClusterAddresses] => {
    const pinned = Object.entries(node.metadata.annotations ?? {}).filter(
      ([key]) => NODE_ANNOTATION.test(key) && !key.includes('overwrite'),
    )
    const hinted = pinned.flatMap(([, value]) => addressesIn(value.split('/')[0]!))
    return [node.metadata.name, { internal: internalAddresses(node), hinted }]
  })
  return { result: { nodes: Object.fromEntries(entries) } }
}

function parseNodeAddresses(texts: string[], variable: string): string[] {
  const addresses = texts.map((text) => {
    const [address] = nodeAddressesIn([text])
    if (address) return address
    throw badArguments(
      `${variable} is \`${text}\`, which is not an address that a node can have`,
      'Give a bare IPv4 or IPv6 address, without a port or a prefix length.',
    )
  })
  if (new Set(addresses.map((address) => address.includes(':'))).size === addresses.length) return addresses
  throw badArguments(`${variable} has two addresses of one family: ${texts.join(', ')}`, 'Keep one of each.')
}

function requireHeld(wanted: string[], held: string[] | undefined): string[] {
  const lacking = held && wanted.find((address) => !held.includes(address))
  if (!lacking) return wanted
  refuse(
    `The node is to have ${lacking}, but the host holds ${held.join(', ')}`,
    'Correct the inventory, or add `-e set_address=true` to let nodemend give the host that address.',
  )
}

/** Behind NAT or a tunnel the controller dials an address that is not the host's. */
async function resolveDialled(name: string | undefined, host: Host, held: string[] | undefined): Promise<string[]> {
  if (!name || !held) return nodeAddressesIn([name ?? ''])
  const addresses = nodeAddressesIn(parseAddress(name) ? [name] : await host.network().resolve(name))
  return addresses.filter((address) => held.includes(address)).slice(0, 1)
}
