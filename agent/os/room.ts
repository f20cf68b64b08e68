import { statfsSync } from 'node:fs'
import { refuse } from '#lib/errors.ts'

/** etcd may share the disk, and stops when that is full. */
const SPARE_BYTES = 256 * 2 ** 20

/** `what` begins the refusal. */
export function requireRoom(folder: string, bytes: number, what: string): void {
  const { bavail, bsize } = statfsSync(folder)
  if (bavail * bsize >= bytes + SPARE_BYTES) return
  const [needed, free] = [Math.ceil((bytes + SPARE_BYTES) / 2 ** 20), Math.floor((bavail * bsize) / 2 ** 20)]
  refuse(`${what} needs ${needed} MiB free in ${folder}, which has ${free} MiB`, 'Free some space there and run again.')
}
