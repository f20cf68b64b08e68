// The volumes that bring the files which flags name into a component's container.
import { dirname } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import type { Pod } from '#agent/formats/kube-objects.ts'
import { hostPathOf, mountOf, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { isWithin } from '#agent/os/files.ts'
import { sha256 } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import type { ExtraVolume } from '#protocol/control-plane.ts'

/** Goes before the name of a volume that was added for a flag, and that goes with the last flag that needs it. */
export const FOR_FLAGS = 'nodemend-'

const FILE_FLAG = /(?:file|config|path|dir|cert|certificate|key|authority)$/
const WRITTEN_FLAG = /^(?:audit-log-path|log-file|cert-dir)$/
/** To mount one of these would show the component far more than its file, or hide what its image has there. */
const CROWDED = /^\/(?:[^/]*|etc\/kubernetes|var\/(?:lib|log|run)|usr\/.*)$/

type Flags = Record<string, string[]>

/** The paths, as the container sees them, that these flags name. */
export function pathsIn(flags: Flags): { flag: string; path: string; isWritten: boolean }[] {
  return Object.entries(flags).flatMap(([flag, values]) =>
    values
      .filter((path) => FILE_FLAG.test(flag) && path.startsWith('/') && !path.startsWith('/dev/'))
      .map((path) => ({ flag, path, isWritten: WRITTEN_FLAG.test(flag) })),
  )
}

/** The volume that the pod lacks for such a path, if it does. A folder, since a mounted file misses a rename. */
export function volumeFor(host: Host, pod: StaticPod, named: ReturnType<typeof pathsIn>[0]): ExtraVolume | undefined {
  const { flag, path, isWritten } = named
  const found = host.files.stat(hostPathOf(pod, path))
  if (!found && !isWritten)
    refuse(
      `--${flag} names ${hostPathOf(pod, path)}, which this host does not have`,
      'Put it there first, for example with `control_plane_files`.',
    )
  const mount = mountOf(pod, path)
  if (mount?.readOnly && isWritten)
    refuse(`--${flag} names ${path}, which is in the read-only volume ${mount.name}`, 'Choose another folder.')
  if (mount) return undefined
  const folder = found?.type === 'directory' || flag.endsWith('dir') ? path : dirname(path)
  const isAlone = CROWDED.test(folder) && folder !== path
  if (isAlone && isWritten)
    refuse(`--${flag} would need all of ${folder} to be writable`, 'Give that file a folder of its own.')
  const mountPath = isAlone ? path : folder
  const words = mountPath
    .toLowerCase()
    .match(/[a-z\d]+/g)!
    .join('-')
  const name =
    FOR_FLAGS + (/^[a-z\d/]{1,54}$/.test(mountPath) ? words : `${words.slice(0, 46)}-${sha256(mountPath).slice(0, 6)}`)
  const pathType = isAlone ? 'File' : 'DirectoryOrCreate'
  return { name, hostPath: mountPath, mountPath, readOnly: !isWritten || undefined, pathType }
}

/** The pod's volumes that kubeadm-config could describe. */
export function extraVolumesOf({ spec }: Pod): ExtraVolume[] {
  return (spec.volumes ?? []).flatMap(({ name, hostPath }) => {
    const mounts = spec.containers[0]!.volumeMounts?.filter((mount) => mount.name === name) ?? []
    const [{ name: _name, mountPath = '', readOnly = undefined, ...rest } = {}] = mounts
    if (!hostPath || mounts.length !== 1 || Object.keys(rest).length > 0) return []
    return {
      name,
      hostPath: hostPath.path,
      mountPath,
      readOnly: readOnly || undefined,
      pathType: hostPath.type || undefined,
    }
  })
}

export function isUnused({ name, mountPath }: ExtraVolume, flags: Flags): boolean {
  return name.startsWith(FOR_FLAGS) && !pathsIn(flags).some(({ path }) => isWithin(path, mountPath))
}
