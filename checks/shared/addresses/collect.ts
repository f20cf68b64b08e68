import type { Host } from '#agent/api/host.ts'
import { endpointOf, yamlEditor } from '#agent/formats/address-fields.ts'
import { addressesIn } from '#agent/formats/address-text.ts'
import { nodeAddressesIn, parseAddress, splitHostPort } from '#agent/formats/address.ts'
import { findApiBalancers } from '#agent/kubeadm/api-route.ts'
import { findVips } from '#agent/kubeadm/balancers.ts'
import type { Kubeconfig } from '#agent/kubeadm/credentials.ts'
import { apiServersEtcd } from '#agent/kubeadm/etcd-access.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { findEtcd, isLocalUrl } from '#agent/kubeadm/local-etcd.ts'
import { kubeconfigFiles } from '#agent/kubeadm/pki.ts'
import { readStaticPods } from '#agent/kubeadm/static-pods.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import type { Mention, Server } from '#protocol/health.ts'
import { defineCollector, EVERY_ROLE, type FactContext } from '../../collector.ts'

/** Where a manifest names its own node. `--initial-cluster` and `--etcd-servers` name others too. */
const ownFields = yamlEditor(
  (field, value) =>
    /^--(?:advertise-|bind-address|listen-|initial-advertise-)/.test(value) ||
    /^metadata\.annotations\.kubeadm|Probe\.\w+\.host$/.test(field),
)

/** The addresses of the host's interfaces. */
export const held = defineCollector({ on: EVERY_ROLE }, ({ host }) => {
  const addresses = host.network().addresses()
  return addresses.map(({ address }) => parseAddress(address)?.text ?? address)
})

/** `backends` is where each of its balancers leads, and `etcdServers` leaves out those on loopback. */
export const addresses = defineCollector({ on: EVERY_ROLE }, async (context) => {
  const { host } = context
  const own = [
    ...readStaticPods(host)
      .filter(({ name }) => CONTROL_PLANE.includes(name))
      .flatMap(({ path, text }) => mentions(path, addressesIn(text, ownFields))),
    ...inEtcdUnit(host),
    ...mentions("kubelet's --node-ip", addressesIn(readKubelet(host).flags['node-ip'] ?? '')),
  ]
  const hostsFile = (host.files.readText('/etc/hosts') ?? '').split('\n').flatMap((line) => {
    const [address = '', ...names] = line.replace(/#.*/, '').trim().toLowerCase().split(/\s+/)
    return mentions('', [address]).map((entry) => ({ address: entry.address, names }))
  })
  const configs = kubeconfigFiles(host).filter(({ personal }) => !personal)
  const dialAll = async (place: string, endpoints: (string | undefined)[]) =>
    (await Promise.all(endpoints.map((endpoint) => dial(context, place, endpoint)))).flat()
  const members = apiServersEtcd(host.files)?.urls.filter((url) => !isLocalUrl(url)) ?? []
  const [servers, backends, etcdServers] = await Promise.all([
    Promise.all(configs.map(({ path }) => dial(context, path, serverIn(host.files.readText(path))))),
    Promise.all(
      findApiBalancers(host).map((each) => dialAll(sourceOf(host, each.sources, each.backends[0]), each.backends)),
    ),
    dialAll("kube-apiserver's --etcd-servers", members.map(endpointOf)),
  ])
  const vips = findVips(host).map(({ program, address }) => ({ program, address }))
  return { own, servers: servers.flat(), hostsFile, backends, etcdServers, vips }
})

function inEtcdUnit(host: Host): Mention[] {
  const etcd = findEtcd(host)
  if (etcd?.runs !== 'unit') return []
  const urls = Object.entries(etcd.flags).flatMap(([flag, value]) => (/advertise-|^listen-/.test(flag) ? value : []))
  return nodeAddressesIn(addressesIn(urls.join(' '))).map((address) => ({
    place: sourceOf(host, etcd.sources, address),
    address,
  }))
}

/** Of a program's files, the last that holds the text. */
function sourceOf({ files }: Host, sources: string[], text = ''): string {
  return sources.findLast((path) => files.readText(path)?.includes(text)) ?? sources[0]!
}

export function clusterIn(kubeconfig: string | undefined) {
  return parseObject<Kubeconfig>(kubeconfig)?.clusters?.[0]?.cluster
}

export function serverIn(kubeconfig: string | undefined): string | undefined {
  return endpointOf(clusterIn(kubeconfig)?.server)
}

export async function dial({ answers }: FactContext, place: string, endpoint: string | undefined): Promise<Server[]> {
  if (!endpoint) return []
  const { host: address, port = 6443 } = splitHostPort(endpoint)
  return [{ place, address, port: Number(port), answers: await answers(address, Number(port)) }]
}

function mentions(place: string, texts: string[]): Mention[] {
  return nodeAddressesIn(texts).map((address) => ({ place, address }))
}
