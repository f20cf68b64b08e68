import { basename } from 'node:path'
import { CONTROL_PLANE } from '../../../protocol/control-plane.ts'
import type { Mention, Server } from '../../../protocol/health.ts'
import { groupBy, listSome } from '../../report/text.ts'
import {
  addressBehind,
  addressesOf,
  endpointText,
  hasLost,
  hostIn,
  isLoopback,
  serversOf,
  vipsOf,
} from '../addresses.ts'
import { clusterSeenBy, PART, plainWord, registered, unique } from '../check.ts'
import type { Check, Draft, Examined, Survey } from '../check.ts'
import { viewsOf } from '../etcd.ts'

const MOVE = { playbook: 'change-node-ip' }

export const staleAddress: Check = {
  finds:
    "an address in files, etcd's settings, balancers' backends, cluster objects or /etc/hosts that its host no longer holds",
  repairs: ['change-node-ip'],
  needs: ['held', 'addresses', 'cluster'],
  uses: ['api', 'etcd', 'storage'],
  judge: (node, survey) => [
    ...lostAddresses(node, survey),
    ...deadServers(node, survey),
    ...deadBackends(node, survey),
    ...formerMembers(node, survey),
  ],
}

/** One finding for each address, on the node that had it, with every place that still names it. */
function lostAddresses(node: Examined, survey: Survey): Draft[] {
  const isPlane = node.role === 'control-plane'
  const firm = claims(node, survey)
  const aliases = survey.nodes.flatMap((other) => aliasesOf(node, other))
  const lost = unique([...firm, ...aliases].map(({ address }) => address)).filter((each) => hasLost(node, each))
  return lost.flatMap((address): Draft | [] => {
    const own = unique(firm.filter((each) => each.address === address).map(({ place }) => place))
    if (isFloating(node, own) || vipsOf(survey.nodes).includes(address)) return []
    const draft = {
      subject: address,
      message: `${node.name} no longer holds ${address}`,
      evidence: [
        `it ${node.held ? 'holds' : 'is to have'} ${(node.held ?? node.wanted).filter(isRoutable).join(', ')}`,
        ...own.map((place) => `${place} names ${address}`),
        ...clientsOf(address, survey),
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
function deadServers(node: Examined, survey: Survey): Draft[] {
  const { planes } = survey
  if (!planes.some(({ api }) => api?.health === true)) return []
  const balancers = survey.nodes.filter(({ role }) => role === 'balancer')
  const known = [...[...planes, ...balancers].flatMap(addressesOf), ...vipsOf(survey.nodes)]
  const servers = [...(node.addresses?.servers ?? []), ...(clusterSeenBy(node, survey)?.servers ?? [])]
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
      ...remedyFor(address, planes),
      breaks: [PART.endpoint, ...(group.some(({ place }) => place.endsWith('kubelet.conf')) ? [PART.readiness] : [])],
    }
  })
}

/** The same for balancers. A Node that was not examined may be a control plane that is down. */
function deadBackends(node: Examined, { nodes, planes, cluster }: Survey): Draft[] {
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
function formerMembers(node: Examined, { nodes }: Survey): Draft[] {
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

function isStray(node: Examined, { address: name, answers }: Server, known: string[]): boolean {
  const address = addressBehind(node, name)
  return answers === false && address !== undefined && !isLoopback(address) && !known.includes(address)
}

function previousOwner(kind: string, address: string): string {
  return `If ${kind} has moved from there, set previous_ip=${address} for its host and run change-node-ip. If it is gone, take the address out.`
}

/** Only a sole control plane that knows itself as the endpoint must have been the one at that address. */
function remedyFor(address: string, [plane, ...others]: Examined[]): Pick<Draft, 'repair' | 'advice'> {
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
function claims(node: Examined, survey: Survey): Mention[] {
  const internal = registered(node, survey)?.addresses ?? []
  return [...(node.addresses?.own ?? []), ...internal.map((address) => ({ place: 'its Node object', address }))]
}

function aliasesOf(node: Examined, on: Examined): { address: string }[] {
  return (on.addresses?.hostsFile ?? []).filter(
    ({ address, names }) => isRoutable(address) && names.includes(node.name),
  )
}

function clientsOf(address: string, survey: Survey): string[] {
  const inHosts = survey.nodes.filter(({ addresses }) => addresses?.hostsFile.some((each) => each.address === address))
  const behind = survey.nodes.flatMap(({ host, addresses }) =>
    [addresses?.backends ?? [], addresses?.etcdServers ?? []].flat(2).map((each) => ({ ...each, host })),
  )
  const places = [
    ...[...serversOf(survey), ...behind].filter((each) => each.address === address),
    ...inHosts.map(({ host }) => ({ host, place: '/etc/hosts' })),
  ]
  return groupBy(places, ({ place }) => place).map((group) => {
    const hosts = unique(group.flatMap(({ host }) => host ?? []))
    return `${group[0]!.place}${hosts.length > 0 ? ` on ${listSome(hosts)}` : ''} names ${address}`
  })
}

/** A healthy API server may advertise a VIP or an address behind NAT. etcd, which binds its own, may not. */
function isFloating({ api, etcd }: Examined, places: string[]): boolean {
  const isOnlyAdvertised = places.length > 0 && places.every((place) => basename(place).startsWith('kube-apiserver'))
  return isOnlyAdvertised && api?.health === true && etcd?.health === true
}

function isRoutable(address: string): boolean {
  return !isLoopback(address) && !/^f[ef]..:/.test(address)
}
