// Renames a file or a folder. Nothing is copied, so its size does not matter, and a kill leaves it at one name or the other.
import type { Stats } from 'node:fs'
import { dirname } from 'node:path'
import { NodemendError } from '#lib/errors.ts'
import type { ChangeOf } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import { entryPath, isWithin } from '../os/files.ts'
import { mountPointAbove, refuseMounts } from '../os/mounts.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { observePaths } from './files.ts'
import type { ChangeHandler } from './handler.ts'

type Move = ChangeOf<'move'>

export const move: ChangeHandler<Move> = {
  live: false,
  summary: ({ path, to }) => `move ${path} to ${to}`,
  check,
  moves: (change) => [change],
  undo: {
    inverse(change, host) {
      const { from, to, source } = locate(change, host)
      if (!source) return []
      // A file is known by its hash, and a later write would give it a new inode.
      const identity = source.type === 'directory' ? identitiesOf(source.stats)[0] : undefined
      return [{ kind: 'move', path: to, to: from, identity }]
    },
  },
  observe(change, host) {
    const { from, to } = locate(change, host)
    return observePaths(host, [from, to])
  },
  // The inverse's own check refuses whatever a rename cannot have led to.
  explains: () => true,
  apply(change, host) {
    // Again, since the journal has been synced meanwhile and a rename would replace what has appeared.
    check(change, host)
    const { from, to, source } = locate(change, host)
    if (source) host.disk.move(from, to)
  },
  preview(change, overlay, host) {
    const { from, to, source } = locate(change, host)
    if (source) overlay.move(from, to, source)
  },
}

function locate({ path, to }: Move, { files }: Host) {
  return { from: entryPath(files, path), to: entryPath(files, to), source: files.lstat(path) }
}

function check(change: Move, host: WritableHost): void {
  const { disk, files } = host
  const { from, to, source } = locate(change, host)
  const refusal = (code: NodemendError['code'], reason: string, hint: string) =>
    new NodemendError(code, `will not move ${from} to ${to}: ${reason}`, { hint })
  if (!source) {
    if (files.lstat(to)) return
    throw refusal('task-failed', 'neither of them exists', 'Check the path.')
  }
  if (isWithin(to, from)) throw refusal('task-failed', 'that leads into itself', 'Name a place beside it.')
  if (files.lstat(to)) throw refusal('conflict', `${to} already exists`, `Nothing was replaced. Move ${to} away first.`)
  if (change.identity && source.stats && !identitiesOf(source.stats).includes(change.identity)) {
    const hint = `If it is the right one after all, move it to ${to} by hand and roll back again.`
    throw refusal('conflict', 'it is not the folder that the run put there', hint)
  }
  const folder = files.stat(dirname(to))
  if (folder?.type !== 'directory') throw refusal('task-failed', 'no folder is there', `Create ${dirname(to)} first.`)
  refuseMounts(disk, from, 'move')
  // A btrfs subvolume is another device without being a mount.
  const isOtherDevice =
    source.type === 'directory' && source.stats && folder.stats && source.stats.dev !== folder.stats.dev
  if (isOtherDevice || mountPointAbove(disk, from) !== mountPointAbove(disk, to))
    throw refusal('mount-in-the-way', 'they are on different mounts', `Name a place in ${dirname(from)}.`)
}

/** Best first: inode numbers are used again, and where there is no birth time Node gives 0 or the ctime. */
function identitiesOf(stats: Stats | undefined): string[] {
  if (!stats) return []
  const [born, inode] = [`born ${stats.birthtimeMs}`, `inode ${stats.ino}`]
  return [0, stats.ctimeMs].includes(stats.birthtimeMs) ? [inode, born] : [born, inode]
}
