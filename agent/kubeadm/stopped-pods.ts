// Static pods, and an etcd unit, that are held stopped. All of that state is in the name or presence of one file.
import { basename, dirname, join } from 'node:path'
import { refuse } from '#lib/errors.ts'
import type { Sandbox } from '../api/containers.ts'
import type { HasFiles, Host } from '../api/host.ts'
import { nodeName } from './kubelet.ts'
import { findEtcd } from './local-etcd.ts'
import { readStaticPods, STOPPED_PREFIX, type StaticPod } from './static-pods.ts'

/** Follows the component's name. */
export const HELD_STOPPED = 'is held stopped'

/** The names of all that is held stopped on the host. */
export function stoppedComponents(host: HasFiles): string[] {
  const pods = readStaticPods(host).flatMap(({ name, stopped }) => (stopped ? name : []))
  const etcd = findEtcd(host)
  return etcd?.runs === 'unit' && isUnitHeld(host, etcd.service) ? [...pods, 'etcd'] : pods
}

export function refuseStopped(host: HasFiles, among?: string[]): void {
  const name = stoppedComponents(host).find((each) => !among || among.includes(each))
  if (!name) return
  refuse(
    `${name} is held stopped on this host`,
    `Finish or roll back the run that stopped it, or start it with \`static_pods: { components: ${name}, state: started }\`.`,
  )
}

/** The drop-in that keeps systemd from starting the unit, also at boot. */
export function unitHoldPath(service: string): string {
  return `/etc/systemd/system/${service}.service.d/nodemend-stopped.conf`
}

export function isUnitHeld({ files }: HasFiles, service: string): boolean {
  return files.stat(unitHoldPath(service)) !== undefined
}

/** Where the manifest goes to stop the pod, or to start it again. */
export function toggledPath({ path, stopped }: StaticPod): string {
  const name = basename(path)
  return join(dirname(path), stopped ? name.slice(STOPPED_PREFIX.length) : STOPPED_PREFIX + name)
}

/** All that the runtime still has of the pod. `etcd-events-cp1` is not etcd's, although its name begins the same. */
export async function findRemains(host: Host, { name, pod }: StaticPod) {
  const longer = readStaticPods(host).filter((other) => other.name.startsWith(`${name}-`))
  const exact = `${name}-${nodeName(host)}`
  const isOwn = ({ pod: id, annotations }: Sandbox) =>
    annotations['kubernetes.io/config.source'] === 'file' &&
    id.namespace === (pod.metadata.namespace ?? 'default') &&
    (id.name === exact ||
      (id.name.startsWith(`${name}-`) && !longer.some((other) => id.name.startsWith(`${other.name}-`))))
  const [allSandboxes, allContainers] = await Promise.all([
    host.containers().sandboxes(),
    host.containers().containers(),
  ])
  const sandboxes = allSandboxes.filter(isOwn)
  const containers = allContainers.filter(({ sandboxId }) => sandboxes.some(({ id }) => id === sandboxId))
  const isUp = sandboxes.some(({ ready }) => ready) || containers.some(({ state }) => state === 'running')
  return { sandboxes, containers, isUp }
}
