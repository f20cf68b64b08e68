import type { Host } from '#agent/api/plan.ts'
import { fullName, isReady, selects } from '#agent/formats/kube-objects.ts'
import type { KubeObject, LabelSelector, Pod } from '#agent/formats/kube-objects.ts'
import { refuse } from '#lib/errors.ts'

interface Budget extends KubeObject {
  spec: { selector?: LabelSelector }
  status?: { disruptionsAllowed?: number }
}

/** Warns of each budget that has no room now. Refuses a pod under several, which the API never evicts. */
export async function checkBudgets(host: Host, pods: Pod[]): Promise<string[]> {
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
  return guarded.filter(isReady).flatMap((pod) => {
    const full = budgetsOf(pod).filter(({ status }) => !status?.disruptionsAllowed)
    const names = full.map(({ metadata }) => fullName(metadata))
    return names.map((name) => `The disruption budget ${name} would block the eviction of ${fullName(pod.metadata)}`)
  })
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

export function hasEnded({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed'
}
