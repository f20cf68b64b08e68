import type { Change, Host, Planner, Wait } from '#agent/api/plan.ts'
import { etcdUnitDifference, etcdUnitSettles, findEtcdUnit } from '#agent/kubeadm/running-etcd.ts'
import { compareWithRunning, podsWithStaleCredentials, staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { findStaticPod, readStaticPods, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { refuseStopped, stoppedComponents } from '#agent/kubeadm/stopped-pods.ts'
import { badArguments } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import type * as specs from './spec.ts'
import { planStop, refuseSecondManifest } from './stop.ts'

export const staticPods: Planner<typeof specs.staticPods> = async (args, host) => {
  const { components, state, restart, healthy, timeout } = args
  if (state === 'stopped') return planStop(args, host, (name) => choose(host, name))
  const held = stoppedComponents(host)
  const others = async () => [...Object.keys(await podsWithStaleCredentials(host)), ...(state ? held : [])]
  const names = components ?? [...new Set([...CONTROL_PLANE, ...(await others())])]
  if (!state) refuseStopped(host, names)
  const pods = names.flatMap((name) => choose(host, name))
  const unit = names.includes('etcd') ? findEtcdUnit(host) : undefined
  const start = (component: string): Change => ({ kind: 'hold-pod', component, stopped: false })
  const changes: Change[] = []
  const waits: Wait[] = []
  const differences: Record<string, string> = {}
  if (unit) {
    const reason = await etcdUnitDifference(host, unit)
    if (reason) differences.etcd = reason
    if (held.includes('etcd')) changes.push(start('etcd'))
    else if (reason || restart)
      changes.push({ kind: 'restart-etcd', service: unit.service, why: reason && `it ${reason}` })
    waits.push(etcdUnitSettles(host, unit, healthy))
  }
  for (const pod of pods) {
    const difference = await compareWithRunning(host, pod)
    if (difference) differences[pod.name] = difference.reason
    if (held.includes(pod.name)) {
      refuseSecondManifest(host, pod.name)
      changes.push(start(pod.name))
    } else if (difference?.needsRestart ?? restart) {
      changes.push({ kind: 'restart-pod', component: pod.name, why: difference && `it ${difference.reason}` })
    }
    waits.push(staticPodSettles(host, pod.name, healthy))
  }
  return { changes, waits: waits.map((wait) => ({ ...wait, timeout })), result: { differences } }
}

/** A worker has none of the control plane's pods, and with an external etcd neither has a control plane all. */
function choose(host: Host, name: string): StaticPod[] {
  const pod = findStaticPod(host, name)
  if (pod || CONTROL_PLANE.includes(name)) return pod ? [pod] : []
  const known = [...new Set([...CONTROL_PLANE, ...readStaticPods(host).map((each) => each.name)])]
  throw badArguments(`This host has no static pod named ${name}`, didYouMean(name, known))
}
