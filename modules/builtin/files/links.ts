import { dirname, resolve } from 'node:path'
import type { FileInfo, Host } from '#agent/api/host.ts'
import { badArguments, failure } from '#lib/errors.ts'
import type { Change } from '#protocol/change.ts'
import { requireFolder } from './attributes.ts'
import { stateOf } from './describe.ts'

interface Link {
  path: string
  /** Without it, a link that is there will do. */
  target: string | undefined
  force: boolean
}

interface LinkPlan {
  changes: Change[]
  target: string | undefined
  /** The real path of what the link will lead to. */
  pointsTo: string
}

export function planSymlink(host: Host, { path, force, ...link }: Link): LinkPlan {
  const present = host.files.lstat(path)
  const target = link.target ?? present?.target
  if (target === undefined) throw needsTarget()
  const pointsTo = host.files.realpath(resolve(host.files.realpath(dirname(path)), target))
  if (!force && !host.files.stat(pointsTo)) {
    throw failure(`The link's target ${pointsTo} does not exist.`, 'Check `src`, or set `force: true` to link anyway.')
  }
  if (present?.target === target) return { changes: [], target, pointsTo }
  if (pointsTo === path) throw failure(`${path} would point to itself.`, 'Check `src` and `path`.')
  return { changes: [...clearPath(host, path, force), { kind: 'link', path, target }], target, pointsTo }
}

export function planHardLink(host: Host, { path, target, force }: Link): LinkPlan {
  const present = host.files.lstat(path)
  if (target === undefined) {
    if (stateOf(present) !== 'hard') throw needsTarget()
    return { changes: [], target, pointsTo: path }
  }
  const pointsTo = host.files.realpath(target)
  const source = host.files.stat(pointsTo)
  if (source?.type !== 'file') throw failure(`${target} is not a file to link to.`, 'Check `src`.')
  if (isSameFile(source, present)) return { changes: [], target, pointsTo }
  const changes: Change[] = [...clearPath(host, path, force), { kind: 'link', path, target: pointsTo, hard: true }]
  return { changes, target, pointsTo }
}

export function isSameFile({ stats, size, modified }: FileInfo, other: FileInfo | undefined): boolean {
  // What exists only in a preview has no inode yet.
  if (!stats) return other?.modified === modified && other.size === size
  return stats.ino === other?.stats?.ino && stats.dev === other.stats.dev
}

function clearPath(host: Host, path: string, force: boolean): Change[] {
  requireFolder(host, dirname(path))
  const type = host.files.lstat(path)?.type
  if (!type || type === 'link') return []
  if (!force) throw failure(`${path} exists and is not that link.`, 'Set `force: true` to replace it.')
  if (type !== 'directory') return []
  if (host.files.list(path).length > 0) throw failure(`${path} is a folder that is not empty.`, 'Remove it first.')
  return [{ kind: 'remove', path }]
}

function needsTarget() {
  return badArguments('A new link needs `src`.', 'Add what it should point to.')
}
