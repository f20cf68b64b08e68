// Why one node's query has failed, although cluster DNS has ready pods.
import { PART, type ClusterFacts, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { unique } from '#lib/data.ts'
import { isInRange } from '#lib/ip.ts'
import { listSome } from '#lib/words.ts'
import { ownRuleAgainst, serviceDialOf, UNDER_SERVICES } from '../shared/dns/addons.ts'
import { HOST_PART } from '../shared/host/parts.ts'
import { oncePerFleet, POD_NETWORK } from '../shared/network/fleet.ts'
import { isUnserved, NO_NAMES, type DnsService } from './of-cluster.ts'

type Told = Pick<Draft, 'message' | 'evidence' | 'advice'> & Partial<Draft>

/** With others, such as macvlan, a host need not reach pods at all. */
const REACH_PODS = /^(?:bridge|ptp|flannel|calico|cilium-cni|weave-net|antrea)$/
const SILENCES: Record<string, string> = { ETIMEOUT: 'gets no answer', ECONNREFUSED: 'is refused' }
const ANSWERS: Record<string, string> = { ENOTFOUND: 'NXDOMAIN', ESERVFAIL: 'SERVFAIL', EREFUSED: 'REFUSED' }
/** kube-proxy needs a moment to learn of a pod that has got ready. */
const SYNC_MS = 10_000

const resolving = oncePerFleet(({ nodes }) =>
  nodes.filter(({ dnsQueries }) => dnsQueries?.servers.some(({ answer }) => answer === true)),
)
const byName = oncePerFleet(({ nodes }) => new Map(nodes.map((node) => [node.name, node])))

export function ofNode(node: NodeFacts, witness: NodeFacts, facts: ClusterFacts): Draft[] {
  const { dnsServices } = witness.serviceAddons!
  const [usual] = dnsServices
  // Without Services at all, service-route has said it, or the host is not meant to reach them.
  if (!usual || dnsServices.every(isUnserved) || serviceDialOf(node)?.outcome !== 'open') return []
  return (node.dnsQueries?.servers ?? []).flatMap(({ address, answer }): Draft | [] => {
    if (answer === true || !(answer in SILENCES || answer in ANSWERS)) return []
    const service = dnsServices.find(({ addresses }) => addresses.includes(address))
    const query = `the query to ${address} for ${node.dnsQueries!.name} ${SILENCES[answer] ?? `gets ${ANSWERS[answer]}`}`
    const isServed = service || node.held?.includes(address)
    const why = () => {
      if (!isServed) return elsewhere(node, address, usual)
      const misnamed = wrongDomain(node, facts)
      if (misnamed || answer in ANSWERS) return misnamed ?? unknownName(node)
      return service ? silent(node, address, service, witness, facts) : cacheDown()
    }
    const told = why()
    if (!told) return []
    const isEarly = node.isStarting && told.isVague
    const severity = isEarly ? 'note' : (told.severity ?? 'error')
    return { subject: address, symptoms: [`${NO_NAMES} there`], ...told, severity, evidence: [query, ...told.evidence] }
  })
}

function elsewhere(
  { dnsQueries, cni, isStarting }: NodeFacts,
  address: string,
  { name, addresses }: DnsService,
): Told | undefined {
  if (isInRange(address, '169.254.0.0/16')) {
    // Cilium redirects such an address for pods alone.
    return cni?.files[0]?.cni === 'cilium' || isStarting ? undefined : cacheDown()
  }
  return {
    message: 'kubelet gives pods the wrong address for DNS',
    evidence: [`${dnsQueries!.place} names ${address}, and the Service ${name} has ${addresses.join(', ')}`],
    advice: `Set clusterDNS to ${addresses[0]}, restart kubelet, and recreate the node's pods.`,
  }
}

function cacheDown(): Told {
  return {
    message: 'The node-local DNS cache does not answer',
    evidence: [],
    advice: 'Look at the pod of node-local-dns on this node, and at its log.',
    follows: UNDER_SERVICES,
    isVague: true,
  }
}

/** CoreDNS passes a foreign name on, so the query may fail in any way. */
function wrongDomain({ dnsQueries }: NodeFacts, facts: ClusterFacts): Told | undefined {
  const { domain, place } = dnsQueries!
  const [other] = resolving(facts)
  if (!domain || !other || resolving(facts).some((each) => each.dnsQueries!.name === dnsQueries!.name)) return undefined
  const right = other.dnsQueries!.domain || 'cluster.local'
  return {
    message: 'kubelet gives pods the wrong cluster domain',
    evidence: [`kubelet has ${domain}, and ${right} does resolve on ${other.host}`],
    advice: `Set clusterDomain in ${place} to ${right}, restart kubelet, and recreate the node's pods.`,
  }
}

function unknownName({ dnsQueries }: NodeFacts): Told | undefined {
  const { domain } = dnsQueries!
  if (!domain) return undefined
  return {
    message: "Cluster DNS does not know the cluster's names",
    evidence: [],
    advice: `The Corefile in the ConfigMap kube-system/coredns must have \`kubernetes ${domain}\`. If it does, CoreDNS's log says why it cannot reach the API.`,
    followsAnywhere: ['coredns', POD_NETWORK, PART.endpoint, PART.tokens],
    isVague: true,
  }
}

function silent(
  node: NodeFacts,
  address: string,
  service: DnsService,
  witness: NodeFacts,
  facts: ClusterFacts,
): Told | undefined {
  const pods = (service.pods ?? []).filter(({ ready }) => ready)
  const servers = pods.map((pod) => byName(facts).get(pod.node ?? ''))
  // A lost host is told anyway.
  const isTold = facts.lost.length > 0 && servers.includes(undefined)
  if (isTold || isUnserved(service) || !REACH_PODS.test(node.cni?.files[0]?.plugin ?? '')) return undefined
  const { hasPolicies } = witness.serviceAddons!
  const isEarly = servers.some((each) => each?.isStarting) || pods.some(({ since }) => witness.now - since < SYNC_MS)
  const isHostDown = servers.some(
    (each) => each?.system && (each.system.runtime.health !== true || !each.system.kubelet.startsWith('active')),
  )
  const blocked = ownRuleAgainst(node, 'udp', 53, [...pods.flatMap((pod) => pod.address ?? []), address])
  if (blocked) return { message: "The firewall blocks the host's DNS queries", ...blocked }
  const orphan = pods.find((pod) => facts.cluster?.nodes.every(({ name }) => name !== pod.node))
  if (orphan) return onDeletedNode(orphan)
  const others = resolving(facts).map(({ host }) => host)
  return {
    severity: hasPolicies || isEarly ? 'note' : 'error',
    message: 'Cluster DNS does not answer the node',
    evidence: [
      ...(pods.length > 0 ? [`its ready pods are on ${listSome(unique(pods.map((pod) => pod.node!)))}`] : []),
      ...(others.length > 0 ? [`it does answer ${listSome(others)}`] : []),
      ...(hasPolicies ? ['kube-system has NetworkPolicies, which may admit pods and not hosts'] : []),
    ],
    advice:
      "The way to pods on other nodes is the usual cause. Look at the routes to them, at the CNI's pods, and at firewalls between the hosts for the overlay's port.",
    follows: UNDER_SERVICES,
    followsAnywhere: [
      POD_NETWORK,
      HOST_PART.forwarding,
      'coredns',
      'cni',
      ...(isHostDown ? [PART.kubelet, PART.runtime] : []),
    ],
    isVague: true,
  }
}

/** Kubernetes waits most of a minute before it deletes the pods of a Node that is gone. */
function onDeletedNode({ name, node }: { name: string; node?: string }): Told {
  return {
    severity: 'note',
    message: 'Cluster DNS still sends queries to a deleted Node',
    evidence: [`${name} counts as ready, and its Node ${node} is gone`],
    advice: 'kube-controller-manager deletes such a pod in about a minute. Run doctor again then.',
  }
}
