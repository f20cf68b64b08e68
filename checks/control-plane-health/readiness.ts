import { PART, registered, type ClusterFacts, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { remedyOf } from '../shared/known-lines/known-line.ts'
import { NODE_LINES } from '../shared/known-lines/kubelet.ts'

const MOST_QUOTES = 3

/** The condition often says only that kubelet is silent, and then kubelet's journal says why. */
export function readiness(node: NodeFacts, facts: ClusterFacts): Draft[] {
  const why = registered(node, facts)?.notReady
  if (!why) return []
  const errors = node.kubeletLog?.errors ?? []
  const known = NODE_LINES.find(({ pattern }) => [why, ...errors].some((line) => pattern.test(line)))
  const quotes = known ? errors.filter((line) => known.pattern.test(line)).slice(-1) : errors.slice(-MOST_QUOTES)
  return [
    {
      subject: 'ready',
      severity: 'error',
      message: known ? `The Node is not Ready: ${known.cause}` : 'The Node is not Ready',
      evidence: [why, ...quotes.map((line) => `kubelet logged: ${line}`)],
      ...(known ? remedyOf(known, node) : { advice: 'See `journalctl -u kubelet` there.' }),
      follows: [PART.readiness, ...(known?.follows ?? [])],
      // A CNI's pod that has crashed is found later.
      isVague: true,
    },
  ]
}
