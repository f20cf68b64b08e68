// What is mounted now, and the steps that would bring it back.
import { join, relative } from 'node:path'
import type { Files } from '#agent/api/host.ts'
import { isWithin } from '#agent/os/files.ts'
import { mountOf, readMounts, type Mount } from '#agent/os/mounts.ts'
import type { MountStep } from '#protocol/change.ts'

export function mountAt(files: Files, path: string): Mount | undefined {
  return readMounts(files).findLast(({ point }) => point === path)
}

/** Whether `src` is its device, or the folder that is bound there. */
export function isMountOf(files: Files, mount: Mount, src: string): boolean {
  const real = files.realpath(src.replace(/^(UUID|LABEL)=/, (_, tag: string) => `/dev/disk/by-${tag.toLowerCase()}/`))
  return src === mount.source || real === files.realpath(mount.source) || otherPaths(files, mount).includes(real)
}

/** Undefined if the unmount loses something: the files of a tmpfs, a loop device, a password or a FUSE server. */
export function mountingAgain(files: Files, mount: Mount): MountStep[] | undefined {
  const { source, type, root, options } = mount
  const [bound] = otherPaths(files, mount)
  if (bound) return [{ action: 'mount', source: bound, options: ['bind'] }, ...restoringOptions(mount, true)]
  const isKept = type === 'tmpfs' ? files.list(mount.point).length === 0 : /^\/dev\/(?!loop|fuse)/.test(source)
  const isWhole = root === '/' || options.includes(`subvol=${root}`)
  if (!isWhole || !(isKept || type.startsWith('nfs'))) return undefined
  return [{ action: 'mount', source, type, options: settable(mount) }]
}

/** A bind mount has only flags of its own: the other options are those of every mount of that file system. */
export function restoringOptions(mount: Mount, isBind: boolean): MountStep[] {
  const { source, type, options, flags } = mount
  // With a source, mount does not add the options that fstab lists.
  const own: MountStep = { action: 'remount', source, options: ['bind', ...flags] }
  if (isBind) return [own]
  // The kernel does not show a size that is the default.
  const size = type === 'tmpfs' && !options.some((option) => option.startsWith('size=')) ? ['size=50%'] : []
  return [{ action: 'remount', source, options: [...settable(mount), ...size] }, own]
}

function settable({ options }: Mount): string[] {
  return options.filter((option) => option !== 'seclabel')
}

/** Where else the folder at the top of a mount can be reached. */
function otherPaths(files: Files, mount: Mount): string[] {
  const mounts = readMounts(files)
  return mounts
    .filter(({ device, root }) => device === mount.device && isWithin(mount.root, root))
    .map(({ point, root }) => join(point, relative(root, mount.root)))
    .filter(
      (path) => !isWithin(path, mount.point) && mountOf(mounts, path)?.device === mount.device && files.stat(path),
    )
}
