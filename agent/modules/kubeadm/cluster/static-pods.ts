import { CONTROL_PLANE } from '../../../../protocol/control-plane.ts'
import type * as specs from '../../../../protocol/modules/cluster.ts'
import type { Change } from '../../../../protocol/change.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import { didYouMean } from '../../../../protocol/suggest.ts'
import { compareWithRunning, staticPodRuns, staticPodSettles } from '../../../cluster/running-pods.ts'
import { findStaticPod, readStaticPods, type StaticPod } from '../../../cluster/static-pods.ts'
import type { Host } from '../../../host/host.ts'
import type { Module } from '../../module.ts'

export const staticPods: Module<typeof specs.staticPods> = async ({ components, restart, healthy, timeout }, host) => {
  const pods = (components ?? CONTROL_PLANE).flatMap((name) => choose(host, name))
  const changes: Change[] = []
  const differences: Record<string, string> = {}
  for (const pod of pods) {
    const difference = await compareWithRunning(host, pod)
    if (difference) differences[pod.name] = difference.reason
    if (difference?.needsRestart ?? restart) {
      changes.push({ kind: 'restart-pod', component: pod.name, why: difference && `it ${difference.reason}` })
    }
  }
  const waits = pods.map(({ name }) => ({ ...(healthy ? staticPodSettles : staticPodRuns)(host, name), timeout }))
  return { changes, waits, result: { differences } }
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
