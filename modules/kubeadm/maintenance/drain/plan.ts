import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { controllerOf, fullName, isReady, nodePath, type Node, type Pod } from '#agent/formats/kube-objects.ts'
import { refuse } from '#lib/errors.ts'
import { CORDON_MARK, KEPT_MARK } from '#protocol/temporary.ts'
import { isCordonedByOperator, KEPT_AT, UNSCHEDULABLE } from '../cordon.ts'
import { checkBudgets, hasEnded } from './budgets.ts'
import type * as specs from './spec.ts'

type Rules = PlannerArgs<typeof specs.checkDrain>

const BUDGET_HINT = 'Give the workload more replicas, or loosen its budget.'

export const checkDrain: Planner<typeof specs.checkDrain> = async (args, host) => {
  const pods = await podsToEvict(host, args)
  const warnings = await checkBudgets(host, pods)
  const node = await host.api().get<Node>(nodePath(args.node))
  const in_service = node !== undefined && isReady(node) && !node.spec.unschedulable
  const result = { pods: pods.map(({ metadata }) => fullName(metadata)), blocked_by: warnings, in_service }
  if (args.budgets_within === undefined || warnings.length === 0) return { warnings, result }
  let blocked = warnings
  const allowed = {
    what: `the budgets to allow a drain of ${args.node}`,
    timeout: args.budgets_within,
    hint: BUDGET_HINT,
    until: async () => (blocked = await checkBudgets(host, await podsToEvict(host, args))).join('; ') || true,
  }
  return {
    waits: [allowed],
    result: () => (blocked.length > 0 ? refuse(blocked.join('; '), BUDGET_HINT) : { ...result, blocked_by: [] }),
  }
}

export const cordon: Planner<typeof specs.cordon> = async (args, host) => {
  const path = nodePath(args.node)
  const node = await host.api().get<Node>(path)
  if (!node) return { warnings: [`The cluster has no node ${args.node} to drain`] }
  await checkBudgets(host, await podsToEvict(host, args))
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
  const inWords = { inPlace: `the cordon of node ${node.metadata.name}`, undone: `uncordoned ${node.metadata.name}` }
  const change = { kind: 'api-patch', path, edits, temporary: true, keptBy: KEPT_AT, why: 'cordon', inWords } as const
  return { changes: [...unmark, change] }
}

export const evictPods: Planner<typeof specs.evictPods> = async (args, host) => {
  const found = await podsToEvict(host, args)
  const pods = found.map(({ metadata: { namespace, name, uid } }) => ({ namespace: namespace!, name, uid: uid! }))
  const warnings = await checkBudgets(host, found)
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
