// The files that a static pod's flags name and the volumes that it mounts, where its container cannot have them.
import { basename, dirname, join } from 'node:path'
import { groupBy } from '#lib/data.ts'
import { mistyped } from '#lib/suggest.ts'
import { ETCD_VOLUME } from '#protocol/control-plane.ts'
import type { Cure } from '#protocol/manifest-cure.ts'
import type { HasFiles, Host } from '../api/host.ts'
import { flagList } from '../formats/flags.ts'
import { isWithin } from '../os/files.ts'
import { isKubeadmsCredential, kubeadmsCredentials } from './kubeadm-pki.ts'
import { listContainers } from './running-pods.ts'
import { commandOf, flagsOf, hostPathOf, mountOf, type StaticPod } from './static-pods.ts'

export interface FileFault {
  flag: string
  /** On the host. */
  path: string
  problem: 'is missing' | 'is a folder' | 'is not mounted'
  /** Absent where a person must choose, here and below. */
  cure?: Cure
}

export interface VolumeFault {
  volume: string
  /** Follows the volume's name. */
  problem: string
  cure?: Cure
}

const INPUT_FLAG = /(?:file|config|certificate|certificate-authority|client-key)$/
const OUTPUT_FLAG = /^log[-_]/
const TYPES = { file: 'File', directory: 'Directory' } as const
/** A component opens its files well within this. */
const STARTING_MS = 15_000

/** The files that it reads, by their paths in the container. */
export function inputsOf(pod: StaticPod): [flag: string, path: string][] {
  return flagList(commandOf(pod.pod)).filter(
    ([flag, value]) => INPUT_FLAG.test(flag) && !OUTPUT_FLAG.test(flag) && /^\/[^$]*$/.test(value),
  )
}

/** Those of kubeadm's own certificates and kubeconfigs that are lost are left to `findCredentialFaults`. */
export async function findFileFaults(host: Host, pod: StaticPod): Promise<FileFault[]> {
  const badVolumes = findVolumeFaults(host, pod).map(({ volume }) => volume)
  const faults = inputsOf(pod).flatMap(([flag, given]): FileFault | [] => {
    const [mount, path] = [mountOf(pod, given), hostPathOf(pod, given)]
    const type = host.files.stat(path)?.type
    if (mount && badVolumes.includes(mount.name)) return []
    if (type && type !== 'directory') {
      if (mount?.hostPath) return []
      // Another kind of volume may be filled by an init container.
      if (mount && pod.pod.spec.initContainers?.length) return []
      return { flag, path, problem: 'is not mounted', cure: mount ? undefined : mountFor(pod, path) }
    }
    if ((mount && !mount.hostPath) || isKubeadmsCredential(host, path)) return []
    return { flag, path, problem: type ? 'is a folder' : 'is missing', cure: correction(host, flag, given) }
  })
  const started = faults.length > 0 ? await runsSince(host, pod) : undefined
  // What has started without a file has it in its image, or does not read it. A deletion dates the file's folder.
  const isDeleted = ({ path, problem }: FileFault) =>
    problem !== 'is not mounted' &&
    mountOf(pod, path) &&
    (host.files.stat(dirname(path))?.modified ?? Infinity) > started!
  return groupBy(started ? faults.filter(isDeleted) : faults, ({ flag, path }) => flag + path).map(([first]) => first!)
}

/** When its process began, if that has got past its start with the manifest as it is now. */
export async function runsSince(host: Host, pod: StaticPod): Promise<number | undefined> {
  const containers = host.live ? await listContainers(host, pod).catch(() => []) : []
  const started = containers.find(({ state }) => state === 'running')?.started
  const edited = host.files.stat(pod.path)?.modified ?? Infinity
  // kubelet replaces a pod within a minute of an edit, unless the edit changes nothing.
  const hasSeenEdit = started && (started > edited || Date.now() - edited > 60_000)
  return hasSeenEdit && Date.now() - started > STARTING_MS ? started : undefined
}

/** A folder of its own is mounted whole, since such a file often names others beside it. */
function mountFor(pod: StaticPod, path: string): Cure {
  const folder = dirname(path)
  const isOwn = /^\/etc\/kubernetes\/(?!manifests|tmp)./.test(folder)
  const holdsMount = pod.pod.spec.containers[0]!.volumeMounts?.some(({ mountPath }) => isWithin(mountPath, folder))
  return isOwn && !holdsMount
    ? { kind: 'mount', path: folder, type: 'Directory' }
    : { kind: 'mount', path, type: 'File' }
}

/** Only to the very file that kubeadm gives that flag. */
function correction(host: HasFiles, flag: string, from: string): Cure | undefined {
  const own = kubeadmsCredentials(host).filter(({ flags, path }) => flags.includes(flag) && host.files.stat(path))
  const to = mistyped(
    from,
    own.map(({ path }) => path),
  )
  // A certificate and its key under other names are somebody's own pair.
  return to && !/\d/.test(basename(from)) ? { kind: 'value', flag, from, to } : undefined
}

export function findVolumeFaults(host: HasFiles, pod: StaticPod): VolumeFault[] {
  return [...unusableVolumes(host, pod), ...unmountedData(host, pod)]
}

/** Such a member has started empty, and may have taken writes since. So a person must say which data counts. */
function unmountedData({ files }: HasFiles, pod: StaticPod): VolumeFault[] {
  const folder = pod.name === 'etcd' ? flagsOf(pod)['data-dir'] : undefined
  if (!folder || mountOf(pod, folder)?.hostPath || !files.stat(join(folder, 'member'))) return []
  return [{ volume: ETCD_VOLUME, problem: `is not mounted at ${folder}, so etcd does not see the data that is there` }]
}

/** kubelet sets up only those that a container mounts. */
function unusableVolumes(host: HasFiles, pod: StaticPod): VolumeFault[] {
  const { volumes, containers, initContainers } = pod.pod.spec
  const mounts = [...containers, ...(initContainers ?? [])].flatMap(({ volumeMounts }) => volumeMounts ?? [])
  const allInputs = inputsOf(pod)
  return (volumes ?? []).flatMap(({ name, hostPath }): VolumeFault | [] => {
    const mount = mounts.find((each) => each.name === name)
    if (!hostPath || !mount) return []
    const { path, type = '' } = hostPath
    const set = (field: 'path' | 'type', to: string): Cure => ({ kind: 'volume', name, field, to })
    const inputs = allInputs.flatMap(([, input]) => (mountOf(pod, input)?.name === name ? input : []))
    const isFile = (file: string) => host.files.stat(file)?.type === 'file' && host.files.stat(file)!.size > 0
    if (
      inputs.length > 0 &&
      inputs.every((input) => path !== mount.mountPath && isFile(input) && !isFile(hostPathOf(pod, input)))
    ) {
      const problem = `mounts ${path}, but the files that the flags name are in ${mount.mountPath}`
      return { volume: name, problem, cure: set('path', mount.mountPath) }
    }
    const found = host.files.stat(path)?.type
    if (!found) {
      const makes = type === 'DirectoryOrCreate' || (type === 'FileOrCreate' && host.files.stat(dirname(path)))
      if (!type || makes || isKubeadmsCredential(host, path)) return []
      const cure = type === 'Directory' && !isRead(pod, mount.mountPath) ? set('type', 'DirectoryOrCreate') : undefined
      return { volume: name, problem: `is of the type ${type}, and ${path} is missing`, cure }
    }
    const fitting = TYPES[found as keyof typeof TYPES] as string | undefined
    if (!type || (fitting ? type.startsWith(fitting) : !/^(?:File|Directory)/.test(type))) return []
    const isEmpty = found === 'directory' ? host.files.list(path).length === 0 : !isFile(path)
    if (isEmpty && isKubeadmsCredential(host, path)) return []
    const cure = fitting && !isEmpty && !/^Socket|Device$/.test(type) ? set('type', fitting) : undefined
    return {
      volume: name,
      problem: `is of the type ${type}, and ${path} is a ${fitting ? found : 'special file'}`,
      cure,
    }
  })
}

/** Whether a flag names something there besides a log. An empty folder would hide that etcd's disk is not mounted. */
function isRead(pod: StaticPod, mountPath: string): boolean {
  return flagList(commandOf(pod.pod)).some(
    ([flag, value]) => !/log/.test(flag) && value.startsWith('/') && isWithin(join(value), join(mountPath, '.')),
  )
}
