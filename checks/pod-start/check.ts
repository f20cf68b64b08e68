import { defineCheck, PART, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { groupBy } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import type { Facts } from '#protocol/health.ts'
import { ageText } from '../shared/age.ts'
import { ANY_LINES } from '../shared/known-lines/any.ts'
import { causeOf, explanationsOf, remedyOf, repairsIn } from '../shared/known-lines/known-line.ts'
import { POD_START_LINES } from '../shared/known-lines/network.ts'

type FailingPod = Facts['kubeletLog']['failingPods'][number]

const LINES = [...POD_START_LINES, ...ANY_LINES]

export default defineCheck({
  id: 'pod-start',
  finds: "why kubelet cannot start new pods on a node, or a container of the cluster's own, from its journal",
  after: ['kubelet-crash'],
  before: ['pending-restart'],
  explains: explanationsOf(POD_START_LINES),
  repairs: repairsIn(LINES),
  needs: ['kubeletLog'],
  evaluate: (node) =>
    groupBy(node.kubeletLog?.failingPods ?? [], (pod) => (pod.container ? partOf(pod, node)! : 'sandbox')).map((pods) =>
      draftOf(pods, node),
    ),
})

/** A static pod's name ends with its node's. */
function partOf({ part }: FailingPod, { name }: NodeFacts): string | undefined {
  return part?.endsWith(`-${name}`) ? part.slice(0, -name.length - 1) : part
}

function draftOf(pods: FailingPod[], node: NodeFacts): Draft {
  const { container, error, first } = pods.find(({ part }) => part) ?? pods[0]!
  const parts = pods.flatMap((pod) => partOf(pod, node) ?? [])
  const known = LINES.find(({ pattern }) => pattern.test(error))
  // One pod may ask for what the node cannot give, such as a runtime class or a sysctl.
  const isOfNode = known || parts.length > 0 || /failed to set ?up network/.test(error)
  const unknown = container ? `${container} cannot be started` : `${isOfNode ? 'New' : 'Some'} pods cannot start`
  return {
    subject: container ? parts[0]! : 'sandbox',
    severity: isOfNode ? 'error' : 'warning',
    message: known ? causeOf(known, container ?? 'The runtime') : unknown,
    evidence: [
      `kubelet has failed to start ${listSome(
        pods.map(({ namespace, name }) => `${namespace}/${name}`),
        3,
      )} for at least ${ageText(node.now - first)}`,
      `it logged: ${error}`,
    ],
    symptoms: container ? [] : ['pods stay in ContainerCreating'],
    ...(known ? remedyOf(known, node) : { advice: "`journalctl -u kubelet` and the runtime's journal have more." }),
    breaks: container ? parts : [PART.pods, ...parts],
    follows: [PART.kubelet, PART.runtime, ...(container ? parts : [PART.pods, 'cni'])],
    // A CNI's pod that has crashed is found later.
    isVague: known?.follows?.includes('cni'),
  }
}
