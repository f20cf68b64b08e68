import { NodemendError } from './errors.ts'

/** An archive is unpacked in memory, on a node that has other work to do. */
export const LARGEST_UNPACKED = 2 ** 30

export interface ArchiveEntry {
  /** As the archive spells it. */
  name: string
  type: 'file' | 'directory' | 'link' | 'hard' | 'other'
  mode?: number
  /** Seconds since 1970. */
  modified: number
  owner?: { uid: number; gid: number; user: string; group: string }
  /** Of a symlink, or the name of the entry that a hard link shares its content with. */
  target: string
  content: Buffer
}

export function badArchive(reason: string): NodemendError {
  return new NodemendError('task-failed', `The archive cannot be unpacked: ${reason}.`, {
    hint: 'Check that the file is a whole zip or tar archive, or unpack it with a command.',
  })
}

export function tooLarge(): NodemendError {
  return badArchive('it holds more than the limit of 1 GiB')
}
