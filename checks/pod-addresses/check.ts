import { defineCheck, PART, registered, type Draft } from '#controller/doctor/check.ts'
import { sharedRepairs } from '../shared/repairs.ts'

const NEARLY_ALL = 0.8

export default defineCheck({
  id: 'pod-addresses',
  finds: "a node's pod addresses running out, and the reservations among them whose sandbox is gone",
  after: ['kubelet-crash'],
  before: ['pod-start'],
  explains: [
    {
      sample: 'failed to allocate for range 0: no IP addresses available in range set: 10.244.1.1-10.244.1.254',
      pattern: /no IP addresses available in (?:range set|network)/i,
      cause: 'addresses are still reserved for sandboxes that are gone',
    },
  ],
  repairs: sharedRepairs('release-pod-addresses'),
  needs: [],
  uses: ['podAddresses', 'cluster'],
  evaluate(node, facts): Draft[] {
    if (!node.podAddresses) return []
    const { folder, taken, leaked } = node.podAddresses
    const size = node.podAddresses.size ?? sizeOf(registered(node, facts)?.podRanges ?? [])
    if (!size) return []
    const isFull = taken >= size
    const draft = {
      subject: 'addresses',
      evidence: [
        `${taken} of ${size} addresses are reserved in ${folder}, ${leaked} of them for sandboxes that are gone`,
      ],
      symptoms: isFull ? ['new pods stay in ContainerCreating, with "no IP addresses available in range set"'] : [],
      breaks: isFull ? [PART.pods] : [],
    }
    if (leaked === 0) {
      const advice = "Move pods to other nodes, and keep kubelet's maxPods below the size of the node's range."
      return isFull ? [{ ...draft, severity: 'warning', message: "Pods use all of the node's addresses", advice }] : []
    }
    const repair = { playbook: 'release-pod-addresses', hosts: [node.host] }
    if (isFull)
      return [{ ...draft, severity: 'error', message: 'Leaked reservations have used up the pod addresses', repair }]
    // A few leaks on a node that is simply busy are not what fills it.
    if (taken >= NEARLY_ALL * size && leaked >= size - taken)
      return [
        { ...draft, severity: 'warning', message: 'Leaked reservations have nearly used up the pod addresses', repair },
      ]
    return [{ ...draft, severity: 'note', message: 'Some pod addresses have leaked', repair }]
  },
})

/** Of the IPv4 range, less its first address, its last and the gateway. */
function sizeOf(ranges: string[]): number | undefined {
  const prefix = ranges.find((range) => !range.includes(':'))?.split('/')[1]
  return prefix ? 2 ** (32 - Number(prefix)) - 3 : undefined
}
