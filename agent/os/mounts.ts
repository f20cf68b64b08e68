import { normalize } from 'node:path'
import { NodemendError } from '#lib/errors.ts'
import { readIfThere } from '#lib/stored.ts'
import type { Files } from '../api/host.ts'
import type { Disk } from './disk.ts'
import { isWithin } from './files.ts'

const MOUNTINFO = '/proc/self/mountinfo'

/** The mount points at or below a path, deepest first, and once for each mount that is stacked there. */
export function mountsBelow(files: Files, path: string): string[] {
  return pointsBelow(files.readText(MOUNTINFO), files.realpath(path))
}

/**
 * Device numbers would miss a bind mount from the same file system. The table is this machine's own, so that it also
 * guards what is mounted inside nodemend_root.
 */
export function refuseMounts(disk: Disk, path: string, verb: string): void {
  const table = readIfThere(MOUNTINFO)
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

function pointsBelow(mountinfo: string | undefined, path: string): string[] {
  return (mountinfo ?? '')
    .split('\n')
    .flatMap((line) => line.split(' ')[4] ?? [])
    .map((point) => point.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))))
    .filter((point) => isWithin(point, path))
    .sort((a, b) => b.length - a.length)
}
