import type { Host, Plan, PlannerArgs } from '#agent/api/plan.ts'
import { findEtcdUnit } from '#agent/kubeadm/running-etcd.ts'
import { runningService } from '#agent/kubeadm/running-service.ts'
import { readStaticPods, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { findRemains, isUnitHeld } from '#agent/kubeadm/stopped-pods.ts'
import { badArguments, refuse } from '#lib/errors.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { emptyPlan } from '../../plans.ts'
import type * as specs from './spec.ts'

/** Each is stopped before those that it depends on. One that is held and still runs is the work of a run that was killed. */
export async function planStop(
  { components, restart }: PlannerArgs<typeof specs.staticPods>,
  host: Host,
  choose: (name: string) => StaticPod[],
): Promise<Plan> {
  if (!components || restart) {
    throw badArguments(
      'static_pods with `state: stopped` needs `components`, and no `restart`',
      'Name the pods that are to stop.',
    )
  }
  const isDone = async (name: string) => {
    const unit = name === 'etcd' ? findEtcdUnit(host) : undefined
    if (unit) return isUnitHeld(host, unit.service) && !(host.live && (await runningService(host, unit.service)))
    const [pod] = choose(name)
    refuseSecondManifest(host, name)
    return !pod || (!(host.live && (await findRemains(host, pod)).isUp) && pod.stopped)
  }
  const plan = emptyPlan()
  const ordered = [...new Set(components)].sort((a, b) => CONTROL_PLANE.indexOf(b) - CONTROL_PLANE.indexOf(a))
  for (const component of ordered)
    if (!(await isDone(component))) plan.changes.push({ kind: 'hold-pod', component, stopped: true })
  return { ...plan, result: { differences: {} } }
}

export function refuseSecondManifest(host: Host, name: string): void {
  const paths = readStaticPods(host).flatMap((pod) => (pod.name === name ? pod.path : []))
  if (paths.length > 1)
    refuse(`${paths.join(' and ')} each define ${name}`, 'Keep the right one, and move the others away.')
}
