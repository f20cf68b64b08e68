import type { Change } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import type { Wait } from '../api/plan.ts'
import { staticPodSettles } from './running-pods.ts'
import { controlPlanePods } from './static-pods.ts'

/** kubelet restarts a pod whose manifest was restored; these are the waits for that. */
export function settlingAfter(changes: Change[], host: Host): Wait[] {
  const written = changes.flatMap((change) =>
    change.kind === 'write' ? change.path : change.kind === 'move' ? change.to : [],
  )
  const pods = controlPlanePods(host)
  return pods
    .filter(({ path, stopped }) => !stopped && written.includes(host.files.realpath(path)))
    .map(({ name }) => staticPodSettles(host, name))
}
