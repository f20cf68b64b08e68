import { normalize } from 'node:path'
import { NodemendError } from '#lib/errors.ts'
import { readIfThere } from '#lib/stored.ts'
import type { Files } from '../api/host.ts'
import type { Disk } from './disk.ts'
import { isWithin } from './files.ts'

export const MOUNTINFO = '/proc/self/mountinfo'

export interface Mount {
  id: string
  parent: string
  point: string
  /** The folder of the file system that it shows. */
  root: string
  /** MAJOR:MINOR, which all the mounts of one file system share. */
  device: string
  type: string
  source: string
  /** Its own options, such as `ro` and `noexec`. */
  flags: string[]
  /** Its own, and those of its file system. */
  options: string[]
}

/** The mount points at or below a path, deepest first, and once for each mount that is stacked there. */
export function mountsBelow(files: Files, path: string): string[] {
  return pointsBelow(files.readText(MOUNTINFO), files.realpath(path))
}

/**
 * Device numbers would miss a bind mount from the same file system. The table is this machine's own, so that it also
 * guards what is mounted inside nodemend_root. A live host's `files` show what a preview would have unmounted.
 */
export function refuseMounts(disk: Disk, path: string, verb: string, files?: Files): void {
  const table = files ? files.readText(MOUNTINFO) : readIfThere(MOUNTINFO)
  if (table === undefined && process.platform === 'linux' && disk.info(path)?.type === 'directory') {
    throw new NodemendError('mount-in-the-way', `will not ${verb} ${path}: without /proc its mounts cannot be seen`, {
      hint: 'Mount /proc.',
    })
  }
  const [point] = pointsBelow(table, normalize(disk.locate(path)))
  if (point === undefined) return
  throw new NodemendError('mount-in-the-way', `will not ${verb} ${path}: ${point} is a mount point`, {
    hint: 'Unmount it, or name what lies beside it.',
  })
}

/** The mount that holds a path. rename(2) works within one mount, even where two share a file system. */
export function mountPointAbove(disk: Disk, path: string): string | undefined {
  return pointsBelow(readIfThere(MOUNTINFO), '/').find((point) => isWithin(normalize(disk.locate(path)), point))
}

/** The mount that a real path lies on. The table's order does not tell: / may come after /proc. */
export function mountOf(mounts: Mount[], path: string): Mount | undefined {
  const above = mounts.filter(({ point }) => isWithin(path, point))
  const climb = (mount: Mount | undefined): Mount | undefined => {
    // Of two that are mounted on it, the shallower hides the other.
    const [next] = above
      .filter((each) => each !== mount && (mount ? each.parent === mount.id : isTop(each)))
      .sort((a, b) => a.point.length - b.point.length)
    return next ? climb(next) : mount
  }
  const isTop = ({ id, parent }: Mount) => parent === id || !above.some((each) => each.id === parent)
  return climb(undefined)
}

export function readMounts(files: Files): Mount[] {
  return parseMounts(files.readText(MOUNTINFO))
}

/** The kernel's tables write a space as `\040`. */
export function unescapeOctal(text: string): string {
  return text.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)))
}

function parseMounts(mountinfo = ''): Mount[] {
  return mountinfo.split('\n').flatMap((line) => {
    const fields = line.split(' ')
    const [id = '', parent = '', device = '', root = '', point, own = ''] = fields
    const [type = '', source = '', shared = ''] = fields.slice(fields.indexOf('-', 6) + 1)
    if (!point) return []
    const paths = { point: unescapeOctal(point), root: unescapeOctal(root), source: unescapeOctal(source) }
    return { id, parent, ...paths, device, type, flags: own.split(','), options: `${own},${shared}`.split(',') }
  })
}

function pointsBelow(mountinfo: string | undefined, path: string): string[] {
  return parseMounts(mountinfo)
    .map(({ point }) => point)
    .filter((point) => isWithin(point, path))
    .sort((a, b) => b.length - a.length)
}
