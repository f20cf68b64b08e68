// What leaves every node without DNS is told once.
import { PART, type ClusterFacts, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { shellQuote } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import type { Facts } from '#protocol/health.ts'
import { UNDER_SERVICES } from '../shared/dns/addons.ts'
import { HOST_PART } from '../shared/host/parts.ts'
import { POD_NETWORK } from '../shared/network/fleet.ts'

export type DnsService = Facts['serviceAddons']['dnsServices'][number]

/** CoreDNS takes up to half a minute to get ready. */
const START_MS = 45_000
export const NO_NAMES = 'pods cannot resolve names'

export function ofCluster(witness: NodeFacts, { nodes }: ClusterFacts): Draft[] {
  const { dnsServices } = witness.serviceAddons!
  const failed = nodes.flatMap(({ dnsQueries }) => dnsQueries?.servers ?? []).find(({ answer }) => answer !== true)
  if (!failed || !dnsServices.every(isUnserved)) return []
  return dnsServices.slice(0, 1).map(({ name, selector, pods = [] }): Draft => {
    const isStarting = pods.some(({ since }) => witness.now - since < START_MS)
    const where = pods.map((pod) => `${pod.name} on ${pod.node ?? 'no node'}`)
    return {
      subject: `pods of ${name}`,
      severity: isStarting ? 'note' : 'error',
      message: `No pod of cluster DNS is ready${isStarting ? ' yet' : ''}`,
      evidence: [
        `queries to ${failed.address} fail`,
        `the Service ${name} selects ${selector}, which is ${listSome(where) || 'no pod'}`,
      ],
      symptoms: [NO_NAMES],
      advice: `\`kubectl -n kube-system describe pods -l ${shellQuote(selector)}\` says why.`,
      followsAnywhere: [
        'coredns',
        POD_NETWORK,
        HOST_PART.forwarding,
        ...UNDER_SERVICES,
        PART.endpoint,
        PART.tokens,
        'kube-scheduler',
        'kube-controller-manager',
      ],
      isVague: true,
    }
  })
}

export function isUnserved({ pods }: DnsService): boolean {
  return pods?.every(({ ready }) => !ready) ?? false
}
