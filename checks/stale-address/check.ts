import { basename } from 'node:path'
import { clusterSeenBy, defineCheck, PART, plainWord, registered } from '#controller/doctor/check.ts'
import type { ClusterFacts, Draft, NodeFacts } from '#controller/doctor/check.ts'
import { hostIn, isLoopback, viewsOf } from '#controller/doctor/etcd.ts'
import { groupBy, unique } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import type { Mention, Server } from '#protocol/health.ts'
import { addressBehind, addressesOf, endpointText, hasLost, serversOf, vipsOf } from '../shared/addresses/owners.ts'
import { API_REFUSED, KUBELET_UNREACHABLE, NOT_READY, SERVICE_TIMEOUT, WRONG_NAME } from '../shared/errors.ts'
import { sharedRepairs } from '../shared/repairs.ts'

const MOVE = { playbook: 'change-node-ip' }

export default defineCheck({
  id: 'stale-address',
  finds:
    "an address in files, etcd's settings, balancers' backends, cluster objects or /etc/hosts that its host no longer holds",
  after: ['stray-manifest'],
  explains: [
    { ...SERVICE_TIMEOUT, rank: 2, cause: "kube-proxy's ConfigMap names an old address" },
    { ...WRONG_NAME, rank: 1, cause: "the node's address has changed" },
    { ...API_REFUSED, rank: 1, cause: "the control plane's address has changed" },
    {
      sample: 'listen tcp 192.0.2.11:2380: bind: cannot assign requested address',
      pattern: /cannot assign requested address|node IP.* not found in the host/i,
      cause: "the node's address has changed",
    },
    { ...KUBELET_UNREACHABLE, rank: 1, cause: 'the Node has an old address' },
    { ...NOT_READY, rank: 3, cause: 'kubelet seeks the API at an old address' },
  ],
  repairs: sharedRepairs('change-node-ip'),
  needs: ['held', 'addresses', 'cluster'],
  uses: ['api', 'etcd', 'storage'],
  evaluate: (node, facts) => [
    ...lostAddresses(node, facts),
    ...deadServers(node, facts),
    ...deadBackends(node, facts),
    ...formerMembers(node, facts),
  ],
})

/** One finding for each address, on the node that had it, with every place that still names it. */
function lostAddresses(node: NodeFacts, facts: ClusterFacts): Draft[] {
  const isPlane = node.role === 'control-plane'
  const firm = claims(node, facts)
  const aliases = facts.nodes.flatMap((other) => aliasesOf(node, other))
  const lost = unique([...firm, ...aliases].map(({ address }) => address)).filter((each) => hasLost(node, each))
  return lost.flatMap((address): Draft | [] => {
    const own = unique(firm.filter((each) => each.address === address).map(({ place }) => place))
    if (isFloating(node, own) || vipsOf(facts.nodes).includes(address)) return []
    const draft = {
      subject: address,
      message: `${node.name} no longer holds ${address}`,
      evidence: [
        `it ${node.held ? 'holds' : 'is to have'} ${(node.held ?? node.wanted).filter(isRoutable).join(', ')}`,
        ...own.map((place) => `${place} names ${address}`),
        ...clientsOf(address, facts),
      ],
    }
    if (own.length > 0) {
      return {
        ...draft,
        severity: 'error',
        symptoms: [
          ...(node.etcd || node.role === 'etcd' ? ['"bind: cannot assign requested address" from etcd'] : []),
          ...(isPlane ? ['"no route to host" from kubectl, kubelets and pods'] : []),
          ...(node.role === 'worker' ? ['`kubectl logs` and `exec` fail for its pods'] : []),
        ],
        repair: MOVE,
        breaks: [PART.readiness, ...(isPlane ? [...CONTROL_PLANE, PART.endpoint] : node.etcd ? ['etcd'] : [])],
      }
    }
    // change-node-ip takes the word of /etc/hosts only where the node's other files have none.
    const isFound = !node.addresses?.own.length && aliasesOf(node, node).some((each) => each.address === address)
    const advice = `If it was the node's, set previous_ip=${address} for ${node.host} and run change-node-ip.`
    return {
      ...draft,
      severity: 'warning',
      symptoms: [`the name ${node.name} leads elsewhere`],
      ...(isFound ? { repair: MOVE } : { advice }),
    }
  })
}

/** API servers that no examined control plane is or was, and that do not answer although one of those is healthy. */
function deadServers(node: NodeFacts, facts: ClusterFacts): Draft[] {
  const { planes } = facts
  if (!planes.some(({ api }) => api?.health === true)) return []
  const balancers = facts.nodes.filter(({ role }) => role === 'balancer')
  const known = [...[...planes, ...balancers].flatMap(addressesOf), ...vipsOf(facts.nodes)]
  const servers = [...(node.addresses?.servers ?? []), ...(clusterSeenBy(node, facts)?.servers ?? [])]
  const dead = servers.filter((each) => isStray(node, each, known))
  return groupBy(dead, endpointText).map((group): Draft => {
    const server = group[0]!
    const address = addressBehind(node, server.address)!
    return {
      subject: endpointText(server),
      severity: 'error',
      message: `The API is sought at ${address}, which no control plane holds`,
      evidence: [
        ...group.map(({ place }) => `${place} names ${endpointText(server)}, where nothing answers`),
        ...(address === server.address ? [] : [`/etc/hosts gives ${address} for ${server.address}`]),
      ],
      symptoms: unique(group.map(symptomOf)),
      ...repairFor(address, planes),
      breaks: [PART.endpoint, ...(group.some(({ place }) => place.endsWith('kubelet.conf')) ? [PART.readiness] : [])],
    }
  })
}

/** The same for balancers. A Node that was not examined may be a control plane that is down. */
function deadBackends(node: NodeFacts, { nodes, planes, cluster }: ClusterFacts): Draft[] {
  const pools = node.addresses?.backends ?? []
  if (!cluster || !pools.flat().some(({ answers }) => answers === false)) return []
  const unseen = cluster.nodes.filter(({ name }) => !nodes.some((each) => each.name === name))
  const known = [...planes.flatMap(addressesOf), ...unseen.flatMap(({ addresses }) => addresses)]
  const dead = pools.flat().filter((each) => isStray(node, each, known))
  return groupBy(dead, endpointText).map((group): Draft => {
    const address = addressBehind(node, group[0]!.address)!
    const isCutOff = pools.some((pool) => pool.includes(group[0]!) && pool.every(({ answers }) => answers === false))
    return {
      subject: `backend ${endpointText(group[0]!)}`,
      severity: isCutOff ? 'error' : 'warning',
      message: `A balancer leads to ${address}, which no control plane holds`,
      evidence: unique(group.map((each) => `${each.place} names ${endpointText(each)}, where nothing answers`)),
      symptoms: [isCutOff ? 'whatever goes through it has no API' : 'it has one API server less to fall back on'],
      advice: previousOwner('a control plane', address),
      breaks: isCutOff ? [PART.readiness, PART.endpoint] : [],
    }
  })
}

/** Servers in `--etcd-servers` that etcd's own list does not have. */
function formerMembers(node: NodeFacts, { nodes }: ClusterFacts): Draft[] {
  const servers = node.addresses?.etcdServers ?? []
  const members = viewsOf(servers.length > 0 ? nodes : []).flatMap(({ view }) => view.members)
  if (members.length === 0) return []
  const urls = members.flatMap(({ peerUrls, clientUrls = [] }) => [...peerUrls, ...clientUrls])
  const known = [...urls.map(hostIn), ...nodes.filter(({ etcd }) => etcd).flatMap(addressesOf), ...vipsOf(nodes)]
  return servers
    .filter((each) => !known.includes(each.address) && isStray(node, each, known))
    .map((server) => ({
      subject: `etcd ${endpointText(server)}`,
      severity: 'warning',
      message: `etcd is sought at ${server.address}, where no member is`,
      evidence: [`${server.place} names ${endpointText(server)}, where nothing answers`],
      symptoms: ['the API server has one member less to fall back on'],
      advice: previousOwner('a member', addressBehind(node, server.address)!),
    }))
}

function isStray(node: NodeFacts, { address: name, answers }: Server, known: string[]): boolean {
  const address = addressBehind(node, name)
  return answers === false && address !== undefined && !isLoopback(address) && !known.includes(address)
}

function previousOwner(kind: string, address: string): string {
  return `If ${kind} has moved from there, set previous_ip=${address} for its host and run change-node-ip. If it is gone, take the address out.`
}

/** Only a sole control plane that knows itself as the endpoint must have been the one at that address. */
function repairFor(address: string, [plane, ...others]: NodeFacts[]): Pick<Draft, 'repair' | 'advice'> {
  const admin = plane!.addresses?.servers.find(({ place }) => basename(place) === 'admin.conf')
  if (others.length > 0 || !admin || !plane!.held?.includes(admin.address)) {
    return {
      advice: `If that is a load balancer or a VIP, bring it back. If a control plane had it, set previous_ip=${address} for that host and run change-node-ip.`,
    }
  }
  const previous_ip = `{{ "${plainWord(address)}" if inventory_hostname == ${JSON.stringify(plane!.host)} else [] }}`
  return { repair: { ...MOVE, vars: { previous_ip } } }
}

function symptomOf({ place }: Server): string {
  if (place.endsWith('/kube-proxy')) return 'a restarted kube-proxy has no API, and its node no Services'
  return place.startsWith('ConfigMap') ? '`kubeadm join` hangs' : `whatever uses ${basename(place)} has no API`
}

/** Where the node itself says which address it has. */
function claims(node: NodeFacts, facts: ClusterFacts): Mention[] {
  const internal = registered(node, facts)?.addresses ?? []
  return [...(node.addresses?.own ?? []), ...internal.map((address) => ({ place: 'its Node object', address }))]
}

function aliasesOf(node: NodeFacts, on: NodeFacts): { address: string }[] {
  return (on.addresses?.hostsFile ?? []).filter(
    ({ address, names }) => isRoutable(address) && names.includes(node.name),
  )
}

function clientsOf(address: string, facts: ClusterFacts): string[] {
  const inHosts = facts.nodes.filter(({ addresses }) => addresses?.hostsFile.some((each) => each.address === address))
  const behind = facts.nodes.flatMap(({ host, addresses }) =>
    [addresses?.backends ?? [], addresses?.etcdServers ?? []].flat(2).map((each) => ({ ...each, host })),
  )
  const places = [
    ...[...serversOf(facts), ...behind].filter((each) => each.address === address),
    ...inHosts.map(({ host }) => ({ host, place: '/etc/hosts' })),
  ]
  return groupBy(places, ({ place }) => place).map((group) => {
    const hosts = unique(group.flatMap(({ host }) => host ?? []))
    return `${group[0]!.place}${hosts.length > 0 ? ` on ${listSome(hosts)}` : ''} names ${address}`
  })
}

/** A healthy API server may advertise a VIP or an address behind NAT. etcd, which binds its own, may not. */
function isFloating({ api, etcd }: NodeFacts, places: string[]): boolean {
  const isOnlyAdvertised = places.length > 0 && places.every((place) => basename(place).startsWith('kube-apiserver'))
  return isOnlyAdvertised && api?.health === true && etcd?.health === true
}

function isRoutable(address: string): boolean {
  return !isLoopback(address) && !/^f[ef]..:/.test(address)
}
