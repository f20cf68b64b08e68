import type { Host, Planner } from '#agent/api/plan.ts'
import { endpointOf } from '#agent/formats/address-fields.ts'
import { cidrContains, parseAddress, parseCidr, splitHostPort } from '#agent/formats/address.ts'
import { resolveOn } from '#agent/kubeadm/api-route.ts'
import { findVips } from '#agent/kubeadm/balancers.ts'
import { apiServersEtcd } from '#agent/kubeadm/etcd-access.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { requireSpareIfHealthy } from '#agent/kubeadm/quorum.ts'
import { withSigner } from '#agent/kubeadm/signing.ts'
import { refuse } from '#lib/errors.ts'
import { mapCertificates } from '../addresses-in-certificates/plan.ts'
import { addressesInFiles } from '../addresses-in-files/plan.ts'
import { iptablesFor } from '../etcd-peers.ts'
import { hasReached, isUnderWay, type AddressMapping } from '../mapping.ts'
import { readSavedMapping } from '../saved-mapping.ts'
import type * as specs from './spec.ts'

export const checkAddressChange: Planner<typeof specs.checkAddressChange> = (args, host) =>
  withSigner(args, host, async (signer) => {
    const { mapping } = args
    // Planning them finds a missing CA key, and a file that cannot be edited safely.
    mapCertificates({ mapping, bridging: true, keep_old: false }, host, signer)
    await addressesInFiles({ mapping }, host)
    if (!host.live || !isUnderWay(mapping) || signer.requests.length > 0) return {}

    await requireEndpoint(host, mapping)
    await requireIptables(host, mapping)
    await requireExternalEtcd(host, mapping)
    // A member that has lost its address is down for that reason, and one may be down since a run broke off.
    const keepAddresses = !mapping.pairs.some(({ controlPlane, lost }) => controlPlane && lost)
    if (keepAddresses && readSavedMapping(host)?.mapping.id !== mapping.id) await requireSpareIfHealthy(host)
    return { warnings: strandedVips(host, mapping) }
  })

async function requireEndpoint(host: Host, mapping: AddressMapping): Promise<void> {
  const endpoint = mapping.endpoint && splitHostPort(mapping.endpoint.to).host
  if (!endpoint || (await host.network().resolve(endpoint)).length > 0) return
  refuse(`This host cannot resolve the new endpoint ${endpoint}`, 'Add it to DNS or to /etc/hosts first.')
}

async function requireIptables(host: Host, mapping: AddressMapping): Promise<void> {
  if (!mapping.bridge || hasReached(mapping, 'members') || !findEtcd(host)) return
  for (const program of new Set(mapping.pairs.filter(({ peerPort }) => peerPort).map(({ to }) => iptablesFor(to)))) {
    const { rc, stderr } = await host.query([program, '-w', '-t', 'nat', '-S', 'OUTPUT'])
    if (rc === 0) continue
    refuse(
      `etcd's old addresses must be bridged, and ${program} does not work: ${stderr.trim()}`,
      `Install ${program} on every etcd host.`,
    )
  }
}

/** Members that have moved too, and are not among the hosts, would leave the API servers without an etcd. */
async function requireExternalEtcd(host: Host, { pairs }: AddressMapping): Promise<void> {
  const urls = findEtcd(host) ? [] : (apiServersEtcd(host.files)?.urls ?? [])
  const isLost = async (url: string) => {
    const { host: name, port } = splitHostPort(endpointOf(url) ?? url)
    const addresses = await resolveOn(host, name)
    const isMapped = pairs.some(({ from, to }) => addresses.includes(from) || addresses.includes(to))
    return !isMapped && !(await host.network().canConnect(name, Number(port), 3))
  }
  const areLost = await Promise.all(urls.map(isLost))
  const lost = urls.filter((_, index) => areLost[index])
  if (lost.length === 0 || lost.length < urls.length / 2) return
  refuse(
    `The API server's etcd does not answer at ${lost.join(', ')}, and no host of this run has moved from there`,
    "If etcd's hosts have moved too, add them to the inventory and to --limit. Otherwise repair etcd first.",
  )
}

/** Only a warning, since one that is announced by BGP lies outside by design. */
function strandedVips(host: Host, { pairs }: AddressMapping): string[] {
  if (!pairs.some(({ node, lost }) => lost && node === nodeName(host))) return []
  const vips = findVips(host)
  const addresses = host.network().addresses()
  const held = addresses.filter(({ address }) => !vips.some((vip) => vip.address === address))
  const networks = held.flatMap(({ address, prefix }) => parseCidr(`${address}/${prefix}`) ?? [])
  return vips.flatMap(({ address, sources }) => {
    const vip = parseAddress(address)
    if (!vip || networks.some((network) => cidrContains(network, vip))) return []
    return `The VIP ${address} is in none of this host's networks. To move it, edit ${sources[0]} on each host that has it, and pass the new one as control_plane_endpoint.`
  })
}
