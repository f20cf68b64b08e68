import type { Container, Sandbox } from '#agent/api/containers.ts'
import type { Host } from '#agent/api/host.ts'
import { decisiveLines, errorLines } from '#agent/formats/log-lines.ts'
import { addonOf } from '#agent/kubeadm/addon-pods.ts'
import { lastRunOfContainer, logFolderOf } from '#agent/kubeadm/failed-container.ts'
import { lastRunOfUnit } from '#agent/kubeadm/failed-unit.ts'
import type { LastRun } from '#agent/kubeadm/run-end.ts'
import { instancesOf } from '#agent/kubeadm/running-pods.ts'
import { readStaticPods } from '#agent/kubeadm/static-pods.ts'
import { unique } from '#lib/data.ts'
import { within } from '#lib/stopping.ts'
import { CONTAINERS_SECONDS, defineCollector, WITH_KUBELET } from '../../collector.ts'
import { changedLast, pathsOfAddon, pathsOfPod, pathsOfUnit, textsOf, type Paths } from './files.ts'
import { unitsOf } from './units.ts'

/** The units that are down after a failure, or keep restarting. */
export const unitCrashes = defineCollector({ on: [...WITH_KUBELET, 'etcd'] }, async ({ host }) => {
  const all = unitsOf(host).map(async ({ name, kind }) => {
    const run = await lastRunOfUnit(host, name)
    return run ? { name, kind, ...crashOf(host, run, pathsOfUnit(host, name)) } : []
  })
  return (await Promise.all(all)).flat()
})

/** The same of static pods and of the network's pods. A runtime that does not answer is a finding of its own. */
export const podCrashes = defineCollector({ on: WITH_KUBELET }, async ({ host }) => {
  const pods = await within(CONTAINERS_SECONDS, readPods(host)).catch(() => undefined)
  const all = (pods?.watched ?? []).map(async ({ instances, paths, ...component }) => {
    const run = await lastRunOfContainer(host, instances, pods!.sandboxes)
    return run ? { ...component, ...crashOf(host, run, paths()) } : []
  })
  return (await Promise.all(all)).flat()
})

/** By path, the settings of those components without their secrets. A crashed one is compared with its peers'. */
export const settingsTexts = defineCollector({ on: [...WITH_KUBELET, 'etcd'] }, ({ host }) => {
  const ofUnits = unitsOf(host).flatMap(({ name }) => pathsOfUnit(host, name).shown)
  return textsOf(host, [...ofUnits, ...readStaticPods(host).map(({ path }) => path)])
})

function crashOf(host: Host, { lines, ...run }: LastRun, paths: Paths) {
  return { ...run, decisive: decisiveLines(lines), errors: errorLines(lines), changed: changedLast(host, paths) }
}

async function readPods(host: Host) {
  const runtime = host.containers()
  const sandboxes = await runtime.sandboxes()
  const staticPods = readStaticPods(host).filter(({ stopped }) => !stopped)
  const addons = sandboxes.filter(({ ready, pod }) => ready && addonOf(pod))
  const names = [
    ...staticPods.map(({ pod }) => pod.spec.containers[0]!.name),
    ...addons.flatMap(({ pod }) => host.files.list(logFolderOf(pod))),
  ]
  const containers = names.length > 0 ? await runtime.containers(...unique(names)) : []
  const watched = [
    ...staticPods.map((pod) => ({
      name: pod.name,
      kind: 'static-pod' as const,
      instances: instancesOf(pod, containers, sandboxes),
      paths: () => pathsOfPod(pod),
    })),
    ...addons.flatMap((sandbox) => containersOfAddon(host, sandbox, containers)),
  ]
  return { sandboxes, watched }
}

/** One that has ended well was an init container. */
function containersOfAddon(host: Host, sandbox: Sandbox, containers: Container[]) {
  const own = containers.filter(({ sandboxId }) => sandboxId === sandbox.id)
  return unique(own.map(({ name }) => name))
    .map((name) => ({
      name,
      kind: addonOf(sandbox.pod)!,
      instances: own.filter((each) => each.name === name),
      paths: () => pathsOfAddon(host, sandbox),
    }))
    .filter(({ instances: [newest] }) => newest!.state !== 'exited' || newest!.exitCode !== 0)
}
