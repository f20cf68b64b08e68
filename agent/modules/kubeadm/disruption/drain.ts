import type * as specs from '../../../../protocol/modules/disruption/shared.ts'
import type { Change } from '../../../../protocol/change.ts'
import type { ArgsOf } from '../../../../protocol/modules/spec.ts'
import { CORDON, CORDON_MARK, KEPT_MARK } from '../../../../protocol/temporary.ts'
import { setByOthers } from '../../../formats/fields.ts'
import { controllerOf, fullName, isReady, nodePath, selects } from '../../../formats/kube-objects.ts'
import type { KubeObject, LabelSelector, Node, Pod } from '../../../formats/kube-objects.ts'
import type { Host } from '../../../host/host.ts'
import type { Module, Planner } from '../../module.ts'
import { refuse } from './refuse.ts'

type Rules = ArgsOf<typeof specs.checkDrain>

interface Budget extends KubeObject {
  spec: { selector?: LabelSelector }
  status?: { disruptionsAllowed?: number }
}

const KEPT_AT = ['metadata', 'annotations', KEPT_MARK]
const UNSCHEDULABLE = ['spec', 'unschedulable']

export const checkDrain: Module<typeof specs.checkDrain> = async (args, host) => {
  const pods = await podsToEvict(host, args)
  const warnings = await judgeBudgets(host, pods)
  const node = await host.api().get<Node>(nodePath(args.node))
  const in_service = node !== undefined && isReady(node) && !node.spec.unschedulable
  return {
    warnings,
    result: { pods: pods.map(({ metadata }) => fullName(metadata)), blocked_by: warnings, in_service },
  }
}

export const cordon: Module<typeof specs.drain> = async (args, host) => {
  const path = nodePath(args.node)
  const node = await host.api().get<Node>(path)
  if (!node) return { warnings: [`The cluster has no node ${args.node} to drain`] }
  await judgeBudgets(host, await podsToEvict(host, args))
  const at = ['metadata', 'annotations', CORDON_MARK]
  const mark = node.metadata.annotations?.[CORDON_MARK]
  const kept = node.metadata.annotations?.[KEPT_MARK]
  if (isCordonedByOperator(node) || (node.spec.unschedulable && mark === host.runId && !kept)) return {}
  const edits = [
    { at: UNSCHEDULABLE, to: true },
    { at, to: host.runId },
  ]
  // Taking the mark of a run that died off first makes its cordon this run's to lift.
  const stale = [
    ...(mark ? [{ at, from: mark }] : []),
    ...(kept && !node.spec.unschedulable ? [{ at: KEPT_AT, from: kept }] : []),
  ]
  const unmark: Change[] = stale.length > 0 ? [{ kind: 'api-patch', path, edits: stale, bookkeeping: true }] : []
  return { changes: [...unmark, { kind: 'api-patch', path, edits, temporary: true, keptBy: KEPT_AT, why: CORDON }] }
}

/** Makes this run's cordon outlast its block, or with `keep: false` end with it again. */
export const keepCordon: Planner<{ node: string; keep: boolean }> = async ({ node: name, keep }, host) => {
  const path = nodePath(name)
  const node = await host.api().get<Node>(path)
  const { [CORDON_MARK]: mark, [KEPT_MARK]: from } = node?.metadata.annotations ?? {}
  if (!node?.spec.unschedulable || isCordonedByOperator(node)) return {}
  const to = keep ? host.runId : undefined
  if (mark !== host.runId || from === to) return { result: { keptBy: from } }
  return {
    changes: [{ kind: 'api-patch', path, edits: [{ at: KEPT_AT, from, to }], bookkeeping: true }],
    result: { keptBy: to },
  }
}

/** A mark may have outlived its cordon, so the server's record of who set the field counts too. */
export function isCordonedByOperator(node: Node): boolean {
  return !!node.spec.unschedulable && (!node.metadata.annotations?.[CORDON_MARK] || setByOthers(node, UNSCHEDULABLE))
}

export const evictPods: Module<typeof specs.drain> = async (args, host) => {
  const found = await podsToEvict(host, args)
  const pods = found.map(({ metadata: { namespace, name, uid } }) => ({ namespace: namespace!, name, uid: uid! }))
  const warnings = await judgeBudgets(host, found)
  return {
    changes: pods.length > 0 ? [{ kind: 'evict', pods, timeout: args.timeout }] : [],
    warnings,
    result: { pods: pods.map(fullName), blocked_by: warnings },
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
