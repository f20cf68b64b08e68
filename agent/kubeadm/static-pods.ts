import { basename, join } from 'node:path'
import { refuse } from '#lib/errors.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import type { HasFiles } from '../api/host.ts'
import { joinHostPort, parseAddress } from '../formats/address.ts'
import { parseFlags } from '../formats/flags.ts'
import { fullName, type Pod } from '../formats/kube-objects.ts'
import { findShapeFault } from '../formats/pod-shape.ts'
import { textOfFile } from '../os/files.ts'
import { readKubelet } from './kubelet.ts'
import { parseObject } from './yaml-object.ts'

export interface StaticPod {
  path: string
  text: string
  /** The pod's name without the node's: kube-apiserver, etcd. */
  name: string
  pod: Pod
  /** It is held stopped: `path` has a name that kubelet does not load. */
  stopped: boolean
}

/** Goes before the name of a manifest whose pod is held stopped. kubelet skips dot-files. */
export const STOPPED_PREFIX = '.stopped.'

const CONTROL_PLANE_MARKS = ['/etc/kubernetes/controller-manager.conf', '/etc/kubernetes/pki/apiserver.crt']

/** Every pod that kubelet would load, whatever its file's ending, and then those that are held stopped. */
export function readStaticPods({ files }: HasFiles): StaticPod[] {
  return podsIn({ files }, readKubelet({ files }).manifestsDir)
}

/** Of several files for the component, the one that kubeadm wrote. */
export function findStaticPod(host: HasFiles, component: string): StaticPod | undefined {
  const folder = readKubelet(host).manifestsDir
  const [usual] = readManifest(host, join(folder, `${component}.yaml`))
  return usual?.name === component ? usual : podsIn(host, folder).find(({ name }) => name === component)
}

/** Those of kubeadm's four that the host has, in the order in which they depend on each other. */
export function controlPlanePods(host: HasFiles): StaticPod[] {
  return CONTROL_PLANE.flatMap((component) => findStaticPod(host, component) ?? [])
}

export function podsIn(host: HasFiles, folder: string): StaticPod[] {
  const names = host.files.list(folder)
  return [
    ...names.filter((name) => !name.startsWith('.')),
    ...names.filter((name) => name.startsWith(STOPPED_PREFIX)),
  ].flatMap((name) => readManifest(host, join(folder, name)))
}

/** The one definition. A host whose API server manifest is damaged, gone or held stopped is still a control plane. */
export function isControlPlane(host: HasFiles): boolean {
  const has = (path: string) => host.files.stat(path) !== undefined
  const { manifestsDir, kubeconfig } = readKubelet(host)
  const hasUsual = ['', STOPPED_PREFIX].some((prefix) => has(join(manifestsDir, `${prefix}kube-apiserver.yaml`)))
  // A reset removes these, and a join that is under way has no kubeconfig of kubelet yet.
  const wasOne = () =>
    has(kubeconfig) && (has(join(manifestsDir, 'kube-controller-manager.yaml')) || CONTROL_PLANE_MARKS.every(has))
  return hasUsual || findStaticPod(host, 'kube-apiserver') !== undefined || wasOne()
}

export function readManifest({ files }: HasFiles, path: string): StaticPod[] {
  const text = textOfFile(files, path)
  const pod = parseObject<Pod>(text)
  const valid = pod?.kind === 'Pod' && !findShapeFault(pod) && pod.spec.containers[0]
  return valid
    ? [{ path, text: text!, name: pod.metadata.name, pod, stopped: basename(path).startsWith(STOPPED_PREFIX) }]
    : []
}

/** The flags of its first container, without their dashes. */
export function flagsOf(pod: StaticPod | Pod): Record<string, string> {
  return parseFlags(commandOf('pod' in pod ? pod.pod : pod))
}

export function commandOf(pod: Pod): string[] {
  const { command, args } = pod.spec.containers[0]!
  return [...(command ?? []), ...(args ?? [])].map(String)
}

/** Where a path inside the pod's first container is on the host. */
export function hostPathOf(pod: StaticPod, path: string): string {
  const mount = mountOf(pod, path)
  return mount?.hostPath ? join(mount.hostPath.path, mount.subPath ?? '', path.slice(mount.mountPath.length)) : path
}

/** The mount that holds such a path, with its volume's `hostPath`. */
export function mountOf({ pod }: StaticPod, path: string) {
  const [mount] = (pod.spec.containers[0]!.volumeMounts ?? [])
    .filter(({ mountPath }) => join(path, '/').startsWith(join(mountPath, '/')))
    .sort((a, b) => b.mountPath.length - a.mountPath.length)
  return mount && { ...mount, hostPath: pod.spec.volumes?.find(({ name }) => name === mount.name)?.hostPath }
}

/** How this host reaches a server of its own. Go serves IPv4 on `::` too, and a host without IPv6 has no ::1. */
export function localOrigin(bindAddress: string | undefined, port: string): string {
  const address = !bindAddress || parseAddress(bindAddress)?.bits === 0n ? '127.0.0.1' : bindAddress
  return `https://${joinHostPort(address, port)}`
}

export function apiServerOrigin(flags: Record<string, string>): string {
  return localOrigin(flags['bind-address'], flags['secure-port'] ?? '6443')
}

/** Files that define a pod which another file defines too. kubelet may run either. */
export function findStrayManifests(host: HasFiles): { stray: StaticPod; original: StaticPod }[] {
  const pods = readStaticPods(host).filter(({ stopped }) => !stopped)
  return pods.flatMap((stray) => {
    const rivals = pods.filter(({ pod }) => fullName(pod.metadata) === fullName(stray.pod.metadata))
    const original = rivals.find(({ path, name }) => basename(path) === `${name}.yaml`) ?? rivals[0]!
    return original === stray ? [] : [{ stray, original }]
  })
}

export function refuseStrayManifests(host: HasFiles): void {
  const found = findStrayManifests(host)
  if (found.length === 0) return
  const each = found.map(({ stray, original }) => `${stray.path} defines the same pod as ${original.path}`)
  refuse(
    `${each.join('; ')}, and kubelet may run either`,
    'kubelet loads every file in that folder. `nodemend run quarantine-stray-manifests` moves the copy out.',
  )
}
