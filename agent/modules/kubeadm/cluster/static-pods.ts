import { CONTROL_PLANE } from '../../../../protocol/control-plane.ts'
import type * as specs from '../../../../protocol/modules/cluster.ts'
import type { Change } from '../../../../protocol/change.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import { didYouMean } from '../../../../protocol/suggest.ts'
import { etcdUnitDifference, etcdUnitSettles, findEtcdUnit } from '../../../cluster/running-etcd.ts'
import {
  compareWithRunning,
  podsWithStaleCredentials,
  staticPodRuns,
  staticPodSettles,
} from '../../../cluster/running-pods.ts'
import { findStaticPod, readStaticPods, type StaticPod } from '../../../cluster/static-pods.ts'
import type { Host } from '../../../host/host.ts'
import type { Module, Wait } from '../../module.ts'

export const staticPods: Module<typeof specs.staticPods> = async ({ components, restart, healthy, timeout }, host) => {
  const names = components ?? [...CONTROL_PLANE, ...Object.keys(await podsWithStaleCredentials(host))]
  const pods = names.flatMap((name) => choose(host, name))
  const unit = names.includes('etcd') ? findEtcdUnit(host) : undefined
  const changes: Change[] = []
  const waits: Wait[] = []
  const differences: Record<string, string> = {}
  if (unit) {
    const reason = await etcdUnitDifference(host, unit)
    if (reason) differences.etcd = reason
    if (reason || restart) changes.push({ kind: 'restart-etcd', service: unit.service, why: reason && `it ${reason}` })
    waits.push(etcdUnitSettles(host, unit, healthy))
  }
  for (const pod of pods) {
    const difference = await compareWithRunning(host, pod)
    if (difference) differences[pod.name] = difference.reason
    if (difference?.needsRestart ?? restart) {
      changes.push({ kind: 'restart-pod', component: pod.name, why: difference && `it ${difference.reason}` })
    }
    waits.push((healthy ? staticPodSettles : staticPodRuns)(host, pod.name))
  }
  return { changes, waits: waits.map((wait) => ({ ...wait, timeout })), result: { differences } }
}

/** A worker has none of the control plane's pods, and with an external etcd neither has a control plane all. */
function choose(host: Host, name: string): StaticPod[] {
  const pod = findStaticPod(host, name)
  if (pod || CONTROL_PLANE.includes(name)) return pod ? [pod] : []
  const known = [...new Set([...CONTROL_PLANE, ...readStaticPods(host).map((each) => each.name)])]
  throw new NodemendError('invalid-argument', `This host has no static pod named ${name}`, {
    hint: didYouMean(name, known),
  })
}
