import type { Change } from '#protocol/change.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import type { Host } from '../api/host.ts'
import type { Wait } from '../api/plan.ts'
import { staticPodSettles } from './running-pods.ts'
import { findStaticPod } from './static-pods.ts'

/** kubelet restarts a pod whose manifest was restored; these are the waits for that. */
export function settlingAfter(changes: Change[], host: Host): Wait[] {
  const written = changes.flatMap((change) =>
    change.kind === 'write' ? change.path : change.kind === 'move' ? change.to : [],
  )
  const pods = CONTROL_PLANE.flatMap((component) => findStaticPod(host, component) ?? [])
  return pods
    .filter(({ path, stopped }) => !stopped && written.includes(host.files.realpath(path)))
    .map(({ name }) => staticPodSettles(host, name))
}
