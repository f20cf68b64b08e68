// Where a request for the API goes when it leaves this host.
import type { ApiRoute, Balancer } from '#protocol/topology.ts'
import type { HasFiles, Host } from '../api/host.ts'
import { endpointOf } from '../formats/address-fields.ts'
import { addressesIn, hostsEntries } from '../formats/address-text.ts'
import { isLoopback, nodeAddressesIn, parseAddress, splitHostPort } from '../formats/address.ts'
import { findBalancers, findVips } from './balancers.ts'
import { serverOf } from './credentials.ts'
import { readKubelet } from './kubelet.ts'
import { findEtcd } from './local-etcd.ts'
import { findStaticPod, flagsOf } from './static-pods.ts'

export { leadsOnlyTo } from '#protocol/topology.ts'

/** Those of container networks, IPVS and node-local DNS. Many hosts have the same address on one of them. */
export const INNER_INTERFACE =
  /^(?:docker|br-[\da-f]{12}$|cni|flannel|tunl|cali|\w+\.cali|cilium|weave|kube-|lvscare|nodelocaldns)/

/** Each `host:port` that kubelet and admin.conf look for the API at, with the first file that names it. */
export function readEndpoints(host: HasFiles): { endpoint: string; place: string }[] {
  const all = [readKubelet(host).kubeconfig, '/etc/kubernetes/admin.conf'].flatMap((place) => {
    const endpoint = endpointOf(serverOf(host.files, place))
    return endpoint ? { endpoint, place } : []
  })
  return all.filter((each) => each === all.find(({ endpoint }) => endpoint === each.endpoint))
}

/** The balancers that lead to the API servers, also those that do so on an unusual port. */
export function findApiBalancers(host: HasFiles): Balancer[] {
  const ports = readEndpoints(host).map(({ endpoint }) => splitHostPort(endpoint).port!)
  return findBalancers(host, ports)
}

export async function routeTo(host: Host, endpoint: string): Promise<ApiRoute> {
  const { host: name, port = '6443' } = splitHostPort(endpoint)
  const vips = findVips(host)
  const [addresses, own] = [await resolveOn(host, name), ownAddresses(host, vips)]
  const vip = vips.find(({ address }) => address === name || addresses.includes(address))
  const isHere = addresses.length > 0 && addresses.every((each) => isLoopbackText(each) || own.includes(each))
  const balancer = findBalancers(host, [port]).find(({ listens }) =>
    listens
      .map(splitHostPort)
      .some((at) => at.port === port && (at.host ? addresses.includes(at.host) : isHere || vip)),
  )
  const route = { endpoint, addresses, vip, balancer }
  if (balancer) {
    const behind = await Promise.all(balancer.backends.map((each) => resolveOn(host, splitHostPort(each).host)))
    const leadsTo = [...new Set(behind.flat().flatMap((each) => (isLoopbackText(each) ? own : each)))]
    return { ...route, way: vip ? 'vip' : 'local-balancer', leadsTo }
  }
  if (vip) return { ...route, way: 'vip', leadsTo: [] }
  const apiServer = findStaticPod(host, 'kube-apiserver')
  const isServed = apiServer && (flagsOf(apiServer)['secure-port'] ?? '6443') === port
  if (!isHere || !addresses.some(isLoopbackText))
    return { ...route, way: parseAddress(name) ? 'address' : 'name', leadsTo: addresses }
  return isServed ? { ...route, way: 'loopback', leadsTo: own } : { ...route, way: 'unknown', leadsTo: [] }
}

/** What is the host's for good: a VIP that it holds at present would move. */
export function ownAddresses(host: Host, vips = findVips(host)): string[] {
  const recorded = recordedAddresses(host, vips)
  if (!host.live) return recorded
  const held = host
    .network()
    .addresses()
    .filter((each) => !INNER_INTERFACE.test(each.interface) || recorded.includes(each.address))
  return nodeAddressesIn(held.map(({ address }) => address)).filter(
    (address) => !vips.some((vip) => vip.address === address),
  )
}

/** What its manifests, its etcd and kubelet's flags say that it has, the node's main address first. */
export function recordedAddresses(host: HasFiles, vips = findVips(host)): string[] {
  const [apiServer, etcd] = [findStaticPod(host, 'kube-apiserver'), findEtcd(host)]
  const settings = [
    apiServer && flagsOf(apiServer)['advertise-address'],
    readKubelet(host).flags['node-ip'],
    etcd?.peerUrls[0],
    etcd?.flags['advertise-client-urls'],
  ]
  return nodeAddressesIn(addressesIn(settings.join(' '))).filter(
    (address) => !vips.some((vip) => vip.address === address),
  )
}

/** Where the host is only a directory, its /etc/hosts is all there is to ask. */
export async function resolveOn(host: Host, name: string): Promise<string[]> {
  const literal = parseAddress(name)?.text
  if (literal) return [literal]
  if (host.live) return (await host.network().resolve(name)).flatMap((each) => parseAddress(each)?.text ?? [])
  return hostsEntries(`${host.files.readText('/etc/hosts') ?? ''}\n127.0.0.1 localhost`, [name.toLowerCase()])
}

function isLoopbackText(text: string): boolean {
  return isLoopback(parseAddress(text)!)
}
