import { basename, join } from 'node:path'
import { NodemendError } from '../../protocol/errors.ts'
import { joinHostPort, parseAddress } from '../formats/address.ts'
import { parseFlags } from '../formats/flags.ts'
import { fullName, type Pod } from '../formats/kube-objects.ts'
import type { Host } from '../host/host.ts'
import { readKubelet } from './kubelet.ts'
import { parseObject } from './yaml-object.ts'

export interface StaticPod {
  path: string
  text: string
  /** The pod's name without the node's: kube-apiserver, etcd. */
  name: string
  pod: Pod
}

type HasFiles = Pick<Host, 'files'>

/** Every file that kubelet would load, whatever its ending. It skips dot-files, folders and what is not a pod. */
export function readStaticPods({ files }: HasFiles): StaticPod[] {
  return podsIn({ files }, readKubelet({ files }).manifestsDir)
}

/** Of several files for the component, the one that kubeadm wrote. */
export function findStaticPod(host: HasFiles, component: string): StaticPod | undefined {
  const folder = readKubelet(host).manifestsDir
  const [usual] = readManifest(host, join(folder, `${component}.yaml`))
  return usual?.name === component ? usual : podsIn(host, folder).find(({ name }) => name === component)
}

export function podsIn(host: HasFiles, folder: string): StaticPod[] {
  return host.files.list(folder).flatMap((name) => (name.startsWith('.') ? [] : readManifest(host, join(folder, name))))
}

/** The one definition. A host whose API server manifest is damaged is still a control plane. */
export function isControlPlane(host: HasFiles): boolean {
  const usual = join(readKubelet(host).manifestsDir, 'kube-apiserver.yaml')
  return host.files.stat(usual) !== undefined || findStaticPod(host, 'kube-apiserver') !== undefined
}

export function readManifest({ files }: HasFiles, path: string): StaticPod[] {
  const text = files.stat(path)?.type === 'file' ? files.readText(path) : undefined
  const pod = parseObject<Pod>(text)
  const valid =
    pod?.kind === 'Pod' && pod.metadata?.name && Array.isArray(pod.spec?.containers) && pod.spec.containers[0]
  return valid ? [{ path, text: text!, name: pod.metadata.name, pod }] : []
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
export function hostPathOf({ pod }: StaticPod, path: string): string {
  const [mount] = (pod.spec.containers[0]!.volumeMounts ?? [])
    .filter(({ mountPath }) => join(path, '/').startsWith(join(mountPath, '/')))
    .sort((a, b) => b.mountPath.length - a.mountPath.length)
  const source = pod.spec.volumes?.find(({ name }) => name === mount?.name)?.hostPath?.path
  return mount && source ? join(source, path.slice(mount.mountPath.length)) : path
}

/** How this host reaches a server of its own. Go serves IPv4 on `::` too, and a host without IPv6 has no ::1. */
export function localOrigin(bindAddress: string | undefined, port: string): string {
  const address = !bindAddress || parseAddress(bindAddress)?.bits === 0n ? '127.0.0.1' : bindAddress
  return `https://${joinHostPort(address, port)}`
}

/** Files that define a pod which another file defines too. kubelet may run either. */
export function findStrayManifests(host: HasFiles): { stray: StaticPod; original: StaticPod }[] {
  const pods = readStaticPods(host)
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
  throw new NodemendError('refused', `${each.join('; ')}, and kubelet may run either`, {
    hint: 'kubelet loads every file in that folder. `nodemend run quarantine-stray-manifests` moves the copy out.',
  })
}
