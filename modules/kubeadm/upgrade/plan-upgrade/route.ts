// The way from the versions that a cluster has to the one that it is to have.
import { refuse } from '#lib/errors.ts'
import { compareVersions, minorOf } from '#lib/release.ts'
import { listSome } from '#lib/words.ts'
import type { ClusterStatus, NodeStatus, Step } from '../model.ts'

const MANAGED = { kubespray: 'kubespray', 'Cluster API': 'cluster-api' } as Record<string, string>

export function refuseManaged(cluster: ClusterStatus, nodes: NodeStatus[], allowed: string[]): void {
  for (const node of [...nodes, ...cluster.nodes]) {
    const found = node.installers.find(({ name }) => MANAGED[name] && !allowed.includes(MANAGED[name]))
    if (found)
      refuse(
        `${found.name} manages this cluster, going by ${found.mark} on ${node.name}`,
        `Upgrade it with ${found.name}, which would not know of this upgrade. To go on all the same, add \`-e allow_installer=${MANAGED[found.name]}\`.`,
      )
  }
}

/** The versions to go through. Of a minor version that the cluster has not begun, only that is known: it ends in `.x`. */
export function versionsTo(target: string, cluster: ClusterStatus, nodes: NodeStatus[]): string[] {
  const ofPlanes = [
    cluster.version,
    ...nodes.flatMap(({ components }) => Object.values(components)),
    ...absentFrom(cluster, nodes).flatMap(({ apiServer }) => apiServer ?? []),
  ].sort(compareVersions)
  const [oldest, newest] = [ofPlanes[0]!, ofPlanes.at(-1)!]
  if (compareVersions(newest, target) > 0)
    refuse(`The control plane has ${newest}, and Kubernetes cannot go back to ${target}`, `Choose ${newest} or later.`)
  const ahead = nodes.find(({ programs }) => compareVersions(programs.running || programs.kubelet!, target) > 0)
  if (ahead) refuse(`kubelet on ${ahead.host} is newer than ${target}`, 'Choose at least its version.')
  if (minorOf(newest) - minorOf(oldest) > 1)
    refuse(
      `The control plane has both ${oldest} and ${newest}`,
      '`nodemend doctor` lists them. Bring them within one minor version by hand.',
    )
  const between = Array.from(
    { length: minorOf(target) - minorOf(newest) - 1 },
    (_, index) => `v1.${minorOf(newest) + index + 1}.x`,
  )
  const lags = ({ programs, unfinished }: NodeStatus) =>
    unfinished === newest || minorOf(programs.running!) < minorOf(newest)
  const isHalfDone = minorOf(oldest) < minorOf(newest) || nodes.some(lags)
  return [...(isHalfDone && minorOf(newest) < minorOf(target) ? [newest] : []), ...between, target]
}

export function isUnderWay({ version }: ClusterStatus, nodes: NodeStatus[]): boolean {
  return nodes.some(
    ({ unfinished, components }) => unfinished || Object.values(components).some((each) => each !== version),
  )
}

/** A step that no host needs is left out. */
export function stepsThrough(versions: string[], cluster: ClusterStatus, nodes: NodeStatus[]): Step[] {
  return versions.flatMap((version) => {
    const isBehind = (each: string | undefined) => each !== undefined && compareVersions(each, version) < 0
    const isPlane = ({ components }: NodeStatus) => Object.keys(components).length > 0
    const isUnfinished = ({ unfinished }: NodeStatus) =>
      unfinished !== undefined && compareVersions(unfinished, version) <= 0
    const behind = nodes.filter(
      (node) => isUnfinished(node) || Object.values({ ...node.components, ...node.programs }).some(isBehind),
    )
    // Only a control plane's kubeadm updates the configuration and the add-ons.
    const isOwed = (isBehind(cluster.version) || isBehind(cluster.kubeProxy?.version)) && !behind.some(isPlane)
    const due = [...(isOwed ? nodes.filter(isPlane).slice(0, 1) : []), ...behind]
    const hosts = (test: (node: NodeStatus) => boolean) => due.filter(test).map(({ host }) => host)
    const isSingle = (node: NodeStatus) => isPlane(node) || node.servesOthers
    // One that is ahead has begun `apply`.
    const planes = due
      .filter(isPlane)
      .sort((a, b) => compareVersions(b.components['kube-apiserver']!, a.components['kube-apiserver']!))
    const step = {
      version,
      hosts: hosts(() => true),
      control_planes: planes.map(({ host }) => host),
      applies: isBehind(cluster.version) ? planes[0]?.host : undefined,
      singly: hosts(isSingle),
      workers: hosts((node) => !isSingle(node)),
    }
    return due.length > 0 ? step : []
  })
}

/** Refuses unless the cluster can do with the Nodes that are not in the run. Gives warnings. */
export function checkAbsent(target: string, cluster: ClusterStatus, nodes: NodeStatus[]): string[] {
  const absent = absentFrom(cluster, nodes)
  const names = (some: typeof absent) => listSome(some.map(({ name }) => name))
  const planes = absent.filter(({ apiServer }) => apiServer && compareVersions(apiServer, target) < 0)
  if (planes.length > 0)
    refuse(
      `The control planes go first, and this run lacks ${names(planes)}`,
      'Add them to the inventory and to --limit.',
    )
  const behind = absent.filter(({ kubelet }) => kubelet && compareVersions(kubelet, target) < 0)
  const most = minorOf(target) >= 28 ? 3 : 2
  const stranded = behind.filter(({ kubelet }) => minorOf(target) - minorOf(kubelet) > most)
  if (stranded.length > 0)
    refuse(
      `kubelet on ${names(stranded)} would be more than ${most} minor versions behind ${target}`,
      'Add those nodes to the run, or choose an earlier version.',
    )
  return behind.length > 0 ? [`These nodes are not in the run, and keep their older kubelet: ${names(behind)}.`] : []
}

function absentFrom(cluster: ClusterStatus, nodes: NodeStatus[]) {
  const present = new Set(nodes.map(({ name }) => name))
  return cluster.nodes.filter(({ name }) => !present.has(name))
}
