import { basename } from 'node:path'
import { CONTROL_PLANE } from '../../../protocol/control-plane.ts'
import type { Mention, Server } from '../../../protocol/health.ts'
import { groupBy, listSome } from '../../report/text.ts'
import { addressBehind, addressesOf, endpointText, hasLost, isLoopback, serversOf } from '../addresses.ts'
import { clusterSeenBy, PART, plainWord, registered, unique } from '../check.ts'
import type { Check, Draft, Examined, Survey } from '../check.ts'

const MOVE = { playbook: 'change-node-ip' }

export const staleAddress: Check = {
  finds: 'an address in files, cluster objects or /etc/hosts that the node no longer holds',
  repairs: ['change-node-ip'],
  needs: ['held', 'addresses', 'cluster'],
  uses: ['api', 'etcd'],
  judge: (node, survey) => [...lostAddresses(node, survey), ...deadServers(node, survey)],
}

/** One finding for each address, on the node that had it, with every place that still names it. */
function lostAddresses(node: Examined, survey: Survey): Draft[] {
  const isPlane = node.role === 'control-plane'
  const firm = claims(node, survey)
  const aliases = survey.nodes.flatMap((other) => aliasesOf(node, other))
  const lost = unique([...firm, ...aliases].map(({ address }) => address)).filter((each) => hasLost(node, each))
  return lost.flatMap((address): Draft | [] => {
    const own = unique(firm.filter((each) => each.address === address).map(({ place }) => place))
    if (isFloating(node, own)) return []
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
        symptoms: isPlane
          ? ['"bind: cannot assign requested address" from etcd', '"no route to host" from kubectl, kubelets and pods']
          : ['`kubectl logs` and `exec` fail for its pods'],
        repair: MOVE,
        breaks: [PART.readiness, ...(isPlane ? [...CONTROL_PLANE, PART.endpoint] : [])],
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
  const known = planes.flatMap(addressesOf)
  const dead = [...(node.addresses?.servers ?? []), ...(clusterSeenBy(node, survey)?.servers ?? [])].filter((each) => {
    const address = addressBehind(node, each.address)
    return each.answers === false && address && !isLoopback(address) && !known.includes(address)
  })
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
  const places = [
    ...serversOf(survey).filter((each) => each.address === address),
    ...inHosts.map(({ host }) => ({ host, place: '/etc/hosts' })),
  ]
  return groupBy(places, ({ place }) => place).map((group) => {
    const hosts = group.flatMap(({ host }) => host ?? [])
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
