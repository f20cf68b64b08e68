import { hasReached, isUnderWay, type AddressMapping } from '../../../../protocol/address-mapping.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import type { checkAddressChange as spec } from '../../../../protocol/modules/addresses.ts'
import type { ArgsOf } from '../../../../protocol/modules/spec.ts'
import type { Signing } from '../../../../protocol/signing.ts'
import { resolveOn } from '../../../cluster/api-route.ts'
import { findVips } from '../../../cluster/balancers.ts'
import { apiServersEtcd } from '../../../cluster/etcd-access.ts'
import { nodeName } from '../../../cluster/kubelet.ts'
import { findEtcd } from '../../../cluster/local-etcd.ts'
import { requireSpareIfHealthy } from '../../../cluster/quorum.ts'
import { withSigner } from '../../../cluster/signing.ts'
import { endpointOf } from '../../../formats/address-fields.ts'
import { cidrContains, parseAddress, parseCidr, splitHostPort } from '../../../formats/address.ts'
import type { Host } from '../../../host/host.ts'
import type { Planner } from '../../module.ts'
import { iptablesFor } from './bridge.ts'
import { mapCertificates } from './certificates.ts'
import { addressesInFiles } from './files.ts'
import { readLedger } from './ledger.ts'

export const checkAddressChange: Planner<ArgsOf<typeof spec> & Signing> = (args, host) =>
  withSigner(args, host, async (signer) => {
    const { mapping } = args
    // Planning them finds a missing CA key, and a file that cannot be edited safely.
    mapCertificates({ mapping, bridging: true }, host, signer)
    await addressesInFiles({ mapping }, host)
    if (!host.live || !isUnderWay(mapping) || signer.requests.length > 0) return {}

    await requireEndpoint(host, mapping)
    await requireIptables(host, mapping)
    await requireExternalEtcd(host, mapping)
    // A member that has lost its address is down for that reason, and one may be down since a run broke off.
    const isCalm = !mapping.pairs.some(({ controlPlane, lost }) => controlPlane && lost)
    if (isCalm && readLedger(host)?.mapping.id !== mapping.id) await requireSpareIfHealthy(host)
    return { warnings: strandedVips(host, mapping) }
  })

async function requireEndpoint(host: Host, mapping: AddressMapping): Promise<void> {
  const endpoint = mapping.endpoint && splitHostPort(mapping.endpoint.to).host
  if (!endpoint || (await host.network().resolve(endpoint)).length > 0) return
  throw new NodemendError('refused', `This host cannot resolve the new endpoint ${endpoint}`, {
    hint: 'Add it to DNS or to /etc/hosts first.',
  })
}

async function requireIptables(host: Host, mapping: AddressMapping): Promise<void> {
  if (!mapping.bridge || hasReached(mapping, 'members') || !findEtcd(host)) return
  for (const program of new Set(mapping.pairs.filter(({ peerPort }) => peerPort).map(({ to }) => iptablesFor(to)))) {
    const { rc, stderr } = await host.query([program, '-w', '-t', 'nat', '-S', 'OUTPUT'])
    if (rc === 0) continue
    throw new NodemendError(
      'refused',
      `etcd's old addresses must be bridged, and ${program} does not work: ${stderr.trim()}`,
      {
        hint: `Install ${program} on every etcd host.`,
      },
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
  const verdicts = await Promise.all(urls.map(isLost))
  const lost = urls.filter((_, index) => verdicts[index])
  if (lost.length === 0 || lost.length < urls.length / 2) return
  throw new NodemendError(
    'refused',
    `The API server's etcd does not answer at ${lost.join(', ')}, and no host of this run has moved from there`,
    {
      hint: "If etcd's hosts have moved too, add them to the inventory and to --limit. Otherwise mend etcd first.",
    },
  )
}

/** Only a warning, since one that is announced by BGP lies outside by design. */
function strandedVips(host: Host, { pairs }: AddressMapping): string[] {
  if (!pairs.some(({ node, lost }) => lost && node === nodeName(host))) return []
  const vips = findVips(host)
  const held = host
    .network()
    .addresses()
    .filter(({ address }) => !vips.some((vip) => vip.address === address))
  const networks = held.flatMap(({ address, prefix }) => parseCidr(`${address}/${prefix}`) ?? [])
  return vips.flatMap(({ address, sources }) => {
    const vip = parseAddress(address)
    if (!vip || networks.some((network) => cidrContains(network, vip))) return []
    return `The VIP ${address} is in none of this host's networks. To move it, edit ${sources[0]} on each host that has it, and pass the new one as control_plane_endpoint.`
  })
}
