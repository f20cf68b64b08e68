import type * as specs from '../../../../protocol/modules/disruption/shared.ts'
import type { Change } from '../../../../protocol/change.ts'
import type { ArgsOf } from '../../../../protocol/modules/spec.ts'
import { setByOthers } from '../../../formats/fields.ts'
import { controllerOf, fullName, isReady, nodePath, selects } from '../../../formats/kube-objects.ts'
import type { KubeObject, LabelSelector, Node, Pod } from '../../../formats/kube-objects.ts'
import type { Host } from '../../../host/host.ts'
import type { Module } from '../../module.ts'
import { refuse } from './refuse.ts'

type Rules = ArgsOf<typeof specs.checkDrain>

interface Budget extends KubeObject {
  spec: { selector?: LabelSelector }
  status?: { disruptionsAllowed?: number }
}

const CORDON_MARK = 'nodemend/cordoned-by-run'
const UNSCHEDULABLE = ['spec', 'unschedulable']

export const checkDrain: Module<typeof specs.checkDrain> = async (args, host) => {
  const pods = await podsToEvict(host, args)
  return {
    warnings: await judgeBudgets(host, pods),
    result: { pods: pods.map(({ metadata }) => fullName(metadata)) },
  }
}

export const cordon: Module<typeof specs.drain> = async (args, host) => {
  const path = nodePath(args.node)
  const node = await host.api().get<Node>(path)
  if (!node) return { warnings: [`The cluster has no node ${args.node} to drain`] }
  await judgeBudgets(host, await podsToEvict(host, args))
  const at = ['metadata', 'annotations', CORDON_MARK]
  const mark = node.metadata.annotations?.[CORDON_MARK]
  if (isCordonedByOperator(node) || (node.spec.unschedulable && mark === host.runId)) return {}
  const edits = [
    { at: UNSCHEDULABLE, to: true },
    { at, to: host.runId },
  ]
  // Taking the mark of a run that died off first makes its cordon this run's to lift.
  const unmark: Change[] = mark ? [{ kind: 'api-patch', path, edits: [{ at, from: mark }], bookkeeping: true }] : []
  return { changes: [...unmark, { kind: 'api-patch', path, edits, temporary: true, why: 'cordon' }] }
}

/** A mark may have outlived its cordon, so the server's record of who set the field counts too. */
export function isCordonedByOperator(node: Node): boolean {
  return !!node.spec.unschedulable && (!node.metadata.annotations?.[CORDON_MARK] || setByOthers(node, UNSCHEDULABLE))
}

export const evictPods: Module<typeof specs.drain> = async (args, host) => {
  const found = await podsToEvict(host, args)
  const pods = found.map(({ metadata: { namespace, name, uid } }) => ({ namespace: namespace!, name, uid: uid! }))
  return {
    changes: pods.length > 0 ? [{ kind: 'evict', pods, timeout: args.timeout }] : [],
    warnings: await judgeBudgets(host, found),
    result: { pods: pods.map(fullName) },
  }
}

/** By the rules of `kubectl drain --ignore-daemonsets`. */
async function podsToEvict(host: Host, rules: Rules): Promise<Pod[]> {
  const all = await host.api().list<Pod>('/api/v1/pods', { fieldSelector: `spec.nodeName=${rules.node}` })
  const pods = all.filter(
    (pod) =>
      !pod.metadata.annotations?.['kubernetes.io/config.mirror'] &&
      (hasEnded(pod) || controllerOf(pod)?.kind !== 'DaemonSet'),
  )
  const living = pods.filter((pod) => !hasEnded(pod) && !pod.metadata.deletionTimestamp)
  const risks = [
    ['delete_unmanaged_pods', 'no controller would make again', (pod: Pod) => !controllerOf(pod)],
    ['delete_emptydir_data', 'would lose their emptyDir data', (pod: Pod) => pod.spec.volumes?.some((v) => v.emptyDir)],
  ] as const
  const found = risks.flatMap(([rule, risk, applies]) => {
    const names = rules[rule] ? [] : living.filter(applies).map(({ metadata }) => fullName(metadata))
    return names.length > 0 ? { cause: `pods that ${risk}: ${names.join(', ')}`, override: `-e ${rule}=true` } : []
  })
  if (found.length === 0) return pods
  return refuse(
    `${rules.node} has ${found.map(({ cause }) => cause).join('; and ')}`,
    `Move them yourself, or accept the loss with \`${found.map(({ override }) => override).join(' ')}\`.`,
  )
}

function hasEnded({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed'
}

/** Warns of each budget that has no room now. Refuses a pod under several, which the API never evicts. */
async function judgeBudgets(host: Host, pods: Pod[]): Promise<string[]> {
  const guarded = pods.filter(
    (pod) => !hasEnded(pod) && pod.status?.phase !== 'Pending' && !pod.metadata.deletionTimestamp,
  )
  const all = guarded.length > 0 ? await listBudgets(host) : []
  const budgetsOf = ({ metadata: pod }: Pod) =>
    all.filter(
      ({ metadata, spec }) =>
        metadata.namespace === pod.namespace && spec.selector && selects(spec.selector, pod.labels),
    )
  const stuck = guarded.flatMap((pod) => {
    const names = budgetsOf(pod).map(({ metadata }) => metadata.name)
    return names.length > 1 ? `${fullName(pod.metadata)} (${names.join(', ')})` : []
  })
  if (stuck.length > 0) {
    refuse(
      `Kubernetes evicts no pod that several disruption budgets select: ${stuck.join(', ')}`,
      'Leave each pod under one budget, or move it yourself.',
    )
  }
  return guarded.filter(isReady).flatMap((pod) =>
    budgetsOf(pod)
      .filter(({ status }) => !status?.disruptionsAllowed)
      .map(
        ({ metadata }) =>
          `The disruption budget ${fullName(metadata)} would block the eviction of ${fullName(pod.metadata)}`,
      ),
  )
}

async function listBudgets(host: Host): Promise<Budget[]> {
  const list = (version: string) => host.api().list<Budget>(`/apis/policy/${version}/poddisruptionbudgets`)
  const current = await list('v1')
  if (current.length > 0) return current
  // In the older API an empty selector takes no pod.
  return (await list('v1beta1')).filter(
    ({ spec: { selector } }) =>
      Object.keys(selector?.matchLabels ?? {}).length > 0 || selector?.matchExpressions?.length,
  )
}
