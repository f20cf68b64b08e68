// How a component that is down, or keeps restarting, last ended. It is read from disk, with no API.
import type { Host } from '../api/host.ts'
import { lastRunOfContainer } from './failed-container.ts'
import { lastRunOfUnit } from './failed-unit.ts'
import { listContainers } from './running-pods.ts'
import type { LastRun } from './run-end.ts'
import type { StaticPod } from './static-pods.ts'

/** Of a service, such as `kubelet`, or of a static pod. Undefined while it runs well, or if it was merely stopped. */
export async function readLastRun(host: Host, component: string | StaticPod): Promise<LastRun | undefined> {
  if (typeof component === 'string') return lastRunOfUnit(host, component)
  const [instances, sandboxes] = await Promise.all([listContainers(host, component), host.containers().sandboxes()])
  return lastRunOfContainer(host, instances, sandboxes)
}
