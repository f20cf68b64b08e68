// How a wiped node reaches the API, and where its kubeconfigs point afterwards.
import type { Host } from '#agent/api/host.ts'
import { editFields, endpointOf as endpointOfServer, serverFields } from '#agent/formats/address-fields.ts'
import { isLoopback, parseAddress, splitHostPort } from '#agent/formats/address.ts'
import { CLUSTER_INFO } from '#agent/kubeadm/addons.ts'
import { leadsOnlyTo, ownAddresses, resolveOn, routeTo } from '#agent/kubeadm/api-route.ts'
import { findVips } from '#agent/kubeadm/balancers.ts'
import { serverOf } from '#agent/kubeadm/credentials.ts'
import { messageOf, refuse } from '#lib/errors.ts'
import type { Change } from '#protocol/change.ts'
import type { ApiRoute } from '#protocol/topology.ts'
import { endpointOf } from './kubeadm.ts'
import type { ClusterView, EndpointUsers, ResetRecord } from './model.ts'
import { KUBECONFIGS } from './pki.ts'

/** The servers that the node's kubeconfigs name, as `host:port` by path. */
export function readServers({ files }: Host): Record<string, string> {
  const all = KUBECONFIGS.map((path) => [path, endpointOfServer(serverOf(files, path))])
  return Object.fromEntries(all.filter(([, server]) => server)) as Record<string, string>
}

export function heldVips(host: Host) {
  const held = host.live ? host.network().addresses() : []
  return findVips(host).flatMap((vip) => {
    const at = held.find(({ address }) => parseAddress(address)?.text === vip.address)
    return at ? { ...at, ...vip } : []
  })
}

/** Whether the cluster's endpoint may end with the node, so that the join must go straight to another control plane. */
export async function needsPeer(host: Host, record: ResetRecord, view: ClusterView): Promise<boolean> {
  if (record.throughPeer) return true
  const routes = await Promise.all(joinEndpoints(view).map((endpoint) => routeTo(host, endpoint)))
  return routes.some(
    (route) => endsHere(host, record, route) || (route.balancer ? route.balancer.runs === 'static-pod' : route.vip),
  )
}

/** Refuses a control plane that other hosts have no way around. Gives warnings. */
export async function checkEndpointWithoutNode(
  host: Host,
  record: ResetRecord,
  view: ClusterView,
  { rejoin, dependents = [], independents = [], sharedVips = [] }: Partial<EndpointUsers> & { rejoin: boolean },
): Promise<string[]> {
  const { name } = record
  const endpoint = view.controlPlaneEndpoint
  const route = endpoint ? await routeTo(host, endpoint) : undefined
  const isAlone = route && endsHere(host, record, route)
  const alone = `The API endpoint ${endpoint} leads to ${name} alone`
  const hint = 'Point it at another control plane first.'
  // A name can lead elsewhere on the other hosts. An address cannot, but may be of use to a join alone.
  const isFixed = route?.way === 'address'
  if (record.stage === 'saved') {
    if (dependents.length > 0)
      refuse(`${isAlone ? alone : `The way to the API leads to ${name} alone`} for ${dependents.join(', ')}`, hint)
    if (isAlone && (independents.length === 0 || (isFixed && !rejoin))) refuse(alone, hint)
    for (const { address, program, runs, yields } of heldVips(host)) {
      const isServed = runs === 'unit' && route?.balancer?.runs === 'unit'
      if (address !== route?.vip?.address || isServed || (yields && sharedVips.includes(address))) continue
      refuse(
        `${name} holds the VIP ${address}, and ${yields ? 'no other host of the inventory can take it' : `${program} would not give it up`}`,
        'Move it to another control plane first.',
      )
    }
  }
  return isAlone && isFixed ? [`${alone}. The nodes use other ways, but your own clients may be without the API`] : []
}

/** Asks for cluster-info as the join will, and by a path that will still be there after the wipe. */
export async function checkApiAccess(host: Host, record: ResetRecord, view: ClusterView): Promise<void> {
  const endpoints = joinEndpoints(view)
  const own = ownAddresses(host)
  for (const endpoint of record.stage === 'saved' ? [...endpoints, ...Object.values(readServers(host))] : []) {
    // Its own API server's manifest may be what was lost.
    const isOwnPort = splitHostPort(endpoint).port === String(record.controlPlane?.bindPort)
    if (!isOwnPort && (await routeTo(host, endpoint)).way === 'unknown') {
      refuse(
        `The node looks for the API at ${endpoint}, on itself, where nodemend knows of no API server or balancer`,
        'Restore the balancer, or rejoin the node by hand. `nodemend topology` shows what is known.',
      )
    }
  }
  const require = async (places: string[], servername?: string) => {
    const answers = await Promise.all(places.map((place) => askForClusterInfo(host, place, view, servername)))
    if (answers.includes(true)) return
    refuse(
      `This node could not join again: ${answers.join('; ')}`,
      'Repair the endpoint, or its address in kube-public/cluster-info, first.',
    )
  }
  if (await needsPeer(host, record, view)) return require([view.peer])
  for (const endpoint of endpoints) {
    await require([endpoint])
    const others: string[] = []
    for (const backend of (await routeTo(host, endpoint)).balancer?.backends ?? []) {
      if (!(await isHere(host, backend, own))) others.push(backend)
    }
    if (others.length > 0) await require(others, 'kubernetes')
  }
}

/** Those that a kubeconfig can be pointed at again: the node itself serves them, or they answer. */
export async function usableServers(host: Host, record: ResetRecord, view: ClusterView, lostNames: string[]) {
  const usable: Record<string, string> = {}
  for (const [path, server] of Object.entries(readServers(host))) {
    const works = (await isHere(host, server, ownAddresses(host)))
      ? !lostNames.includes(splitHostPort(server).host) &&
        (record.controlPlane ?? (await routeTo(host, server)).balancer)
      : (await askForClusterInfo(host, server, view)) === true
    if (works) usable[path] = server
  }
  return usable
}

/** True, or what is wrong. */
export function askForClusterInfo(host: Host, endpoint: string, { ca }: { ca: string }, servername?: string) {
  return host
    .network()
    .probe(`https://${endpoint}${CLUSTER_INFO}`, { ca, servername, seconds: 5 })
    .then(({ status }) => status === 200 || `${endpoint} answers ${status} when asked for cluster-info`, messageOf)
}

function joinEndpoints(view: ClusterView): string[] {
  return [...new Set([endpointOf(view), endpointOfServer(view.clusterInfo!.server)!])]
}

function endsHere(host: Host, { controlPlane }: ResetRecord, route: ApiRoute): boolean {
  return route.way === 'unknown' || leadsOnlyTo(route, [controlPlane?.advertiseAddress ?? '', ...ownAddresses(host)])
}

async function isHere(host: Host, endpoint: string, own: string[]): Promise<boolean> {
  const addresses = await resolveOn(host, splitHostPort(endpoint).host)
  return addresses.some((address) => own.includes(address) || isLoopback(parseAddress(address)!))
}

/** `servers` has a `host:port` by the path of a kubeconfig. */
export function pointAt(host: Host, servers: Record<string, string | undefined>): Change[] {
  return Object.entries(servers).flatMap(([path, server]): Change | [] => {
    const text = host.files.readText(path)
    if (!server || !text) return []
    const content = editFields(text, serverFields(), (old) =>
      endpointOfServer(old) === server ? old : `https://${server}`,
    )
    return content === text ? [] : { kind: 'write', path, content, secret: true, why: `point it at ${server}` }
  })
}
