import { CONTROL_PLANE } from '../../protocol/control-plane.ts'
import type { Mention, Sections, Server } from '../../protocol/health.ts'
import { balancersOf } from '../cluster/api-route.ts'
import { findVips } from '../cluster/balancers.ts'
import type { Kubeconfig } from '../cluster/credentials.ts'
import { apiServersEtcd } from '../cluster/etcd-access.ts'
import { readKubelet } from '../cluster/kubelet.ts'
import { findEtcd, isLocalUrl } from '../cluster/local-etcd.ts'
import { kubeconfigFiles } from '../cluster/pki.ts'
import { readStaticPods } from '../cluster/static-pods.ts'
import { parseObject } from '../cluster/yaml-object.ts'
import { endpointOf, yamlEditor } from '../formats/address-fields.ts'
import { addressesIn } from '../formats/address-text.ts'
import { nodeAddressesIn, parseAddress, splitHostPort } from '../formats/address.ts'
import type { Host } from '../host/host.ts'
import type { Visit } from './visit.ts'

/** Where a manifest names its own node. `--initial-cluster` and `--etcd-servers` name others too. */
const ownFields = yamlEditor(
  (field, value) =>
    /^--(?:advertise-|bind-address|listen-|initial-advertise-)/.test(value) ||
    /^metadata\.annotations\.kubeadm|Probe\.\w+\.host$/.test(field),
)

export function held({ host }: Visit): string[] {
  return host
    .network()
    .addresses()
    .map(({ address }) => parseAddress(address)?.text ?? address)
}

export async function addresses(visit: Visit): Promise<Sections['addresses']> {
  const { host } = visit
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
    (await Promise.all(endpoints.map((endpoint) => dial(visit, place, endpoint)))).flat()
  const members = apiServersEtcd(host.files)?.urls.filter((url) => !isLocalUrl(url)) ?? []
  const [servers, backends, etcdServers] = await Promise.all([
    Promise.all(configs.map(({ path }) => dial(visit, path, serverIn(host.files.readText(path))))),
    Promise.all(
      balancersOf(host).map((each) => dialAll(sourceOf(host, each.sources, each.backends[0]), each.backends)),
    ),
    dialAll("kube-apiserver's --etcd-servers", members.map(endpointOf)),
  ])
  const vips = findVips(host).map(({ program, address }) => ({ program, address }))
  return { own, servers: servers.flat(), hostsFile, backends, etcdServers, vips }
}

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

export async function dial({ answers }: Visit, place: string, endpoint: string | undefined): Promise<Server[]> {
  if (!endpoint) return []
  const { host: address, port = 6443 } = splitHostPort(endpoint)
  return [{ place, address, port: Number(port), answers: await answers(address, Number(port)) }]
}

function mentions(place: string, texts: string[]): Mention[] {
  return nodeAddressesIn(texts).map((address) => ({ place, address }))
}
