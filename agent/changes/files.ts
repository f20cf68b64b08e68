import { isUtf8 } from 'node:buffer'
import { dirname } from 'node:path'
import { isDict, sha256 } from '#lib/data.ts'
import { failure, NodemendError } from '#lib/errors.ts'
import { collect, hashContent, hashPieces, LARGEST_DIFF, verified, type Content } from '#lib/pieces.ts'
import type { Attributes, Change, ChangeOf } from '#protocol/change.ts'
import type { FileInfo, Host } from '../api/host.ts'
import { formatMode } from '../formats/mode.ts'
import { readable } from '../formats/readable.ts'
import { encodeText } from '../formats/text.ts'
import { draftOf } from '../os/disk.ts'
import { entryPath, walk } from '../os/files.ts'
import { refuseMounts } from '../os/mounts.ts'
import type { WritableHost } from '../os/writable-host.ts'
import type { ChangeHandler, Observed, Saver } from './handler.ts'

/** Beyond this, a removal is not copied into the journal, and so has no inverse. */
const LARGEST_COPY = { bytes: 256 * 1024 * 1024, entries: 10_000 }

type Write = ChangeOf<'write'>

export const write: ChangeHandler<Write> = {
  live: false,
  summary: ({ path }) => `write ${path}`,
  async diff(change, { files }) {
    const before = files.stat(change.path) ? await show(await hashContent(files.pieces(change.path))) : ''
    return { label: change.path, before, after: await show(contentOf(change)) }
  },
  check(change, host) {
    if (host.files.lstat(writtenPath(change, host))?.type !== 'other') return
    throw new NodemendError('task-failed', `will not replace ${change.path}: it is a device, a socket or a pipe`)
  },
  // No twin is saved: the attributes pass to the new file, and from that back to the old content.
  undo: {
    async inverse(change, host, saver) {
      const steps = await restore(host, writtenPath(change, host), saver)
      return steps.map((step) => (step.kind === 'write' && change.inPlace ? { ...step, inPlace: true } : step))
    },
  },
  tidy: (change, host) => host.disk.discardDraft(writtenPath(change, host)),
  observe: (change, host) => observePaths(host, [writtenPath(change, host)]),
  // The journal has the content's hash in place of the content.
  explains: ({ content }, state) =>
    isDict(state) && isDict(content) && 'saved' in content && state.sha256 === content.saved,
  async apply(change, host) {
    const path = writtenPath(change, host)
    requireFolder(host, dirname(path), change.path)
    const content = contentOf(change)
    try {
      const pieces = content === change.content ? verified(content) : content.pieces
      await host.disk.draft(path, pieces, change, warnOfAttributes(host, path))
      if (change.validate && host.live) await validate(host, change.validate, draftOf(path))
      host.disk.publish(path)
    } catch (error) {
      await host.disk.overwrite(path, content, change, error)
    } finally {
      host.disk.discardDraft(path)
    }
  },
  preview(change, overlay, host) {
    const [path, { size, pieces }] = [writtenPath(change, host), contentOf(change)]
    const old = host.files.lstat(path)
    const base = old?.type === 'file' ? old : fresh(host, 'file', 0o666)
    overlay.put(path, { ...withAttributes(base, change), size, modified: Date.now() }, pieces)
  },
}

export const mkdir: ChangeHandler<ChangeOf<'mkdir'>> = {
  live: false,
  summary: ({ path }) => `create folder ${path}`,
  undo: { inverse: ({ path }, host) => [{ kind: 'remove', path: entryPath(host.files, path), onlyEmpty: true }] },
  observe: observeEntry,
  explains: (_, state) => isDict(state) && state.type === 'directory',
  apply: (change, host) =>
    host.disk.mkdir(host.files.realpath(change.path), change, warnOfAttributes(host, change.path)),
  preview(change, overlay, host) {
    const base = host.files.stat(change.path) ?? fresh(host, 'directory', 0o777)
    overlay.put(host.files.realpath(change.path), withAttributes(base, change))
  },
}

export const attributes: ChangeHandler<ChangeOf<'attributes'>> = {
  live: false,
  summary({ path, mode, uid, gid, times }) {
    const parts = [mode !== undefined && `mode ${formatMode(mode)}`, uid !== undefined && `owner ${uid}`]
    parts.push(gid !== undefined && `group ${gid}`, times !== undefined && 'times')
    return `set ${parts.filter(Boolean).join(', ')} of ${path}`
  },
  diff(change, host) {
    const old = host.files.lstat(change.path)
    const list = ({ mode, uid, gid }: FileInfo) => `mode: ${formatMode(mode)}\nowner: ${uid}\ngroup: ${gid}\n`
    return old && { label: change.path, before: list(old), after: list(withAttributes(old, change)) }
  },
  undo: {
    inverse({ path, times }, { files }) {
      const old = files.lstat(path)
      if (!old) return []
      const oldTimes = times && { access: (old.stats?.atimeMs ?? old.modified) / 1000, modify: old.modified / 1000 }
      return [{ kind: 'attributes', path: entryPath(files, path), ...attributesOf(old), times: oldTimes }]
    },
  },
  observe: observeEntry,
  // The owner is set before the mode, so one may be there without the other.
  explains: ({ mode, uid, gid }, state) =>
    isDict(state) && (state.mode === mode || state.uid === uid || state.gid === gid),
  apply: (change, { disk, files }) => disk.setAttributes(entryPath(files, change.path), change, change.times),
  preview(change, overlay, { files }) {
    const old = files.lstat(change.path)
    if (old) overlay.put(entryPath(files, change.path), withAttributes(old, change))
  },
}

export const link: ChangeHandler<ChangeOf<'link'>> = {
  live: false,
  summary: ({ path, target }) => `link ${path} to ${target}`,
  undo: { inverse: ({ path }, host, saver) => restoreAll(host, [entryPath(host.files, path)], saver) },
  observe: observeEntry,
  tidy: ({ path }, { disk, files }) => disk.discardDraft(entryPath(files, path)),
  explains: ({ target, hard }, state) => isDict(state) && (hard === true || state.target === target),
  apply({ path, target, hard, uid, gid }, { disk, files }) {
    disk.link(entryPath(files, path), hard ? files.realpath(target) : target, { hard, uid, gid })
  },
  preview(change, overlay, host) {
    const path = entryPath(host.files, change.path)
    const original = change.hard ? host.files.stat(change.target) : undefined
    if (original) overlay.put(path, original, host.files.pieces(change.target))
    else overlay.put(path, { ...withAttributes(fresh(host, 'link', 0), change), mode: 0o777, target: change.target })
  },
}

export const remove: ChangeHandler<ChangeOf<'remove'>> = {
  live: false,
  summary: ({ path }) => `remove ${path}`,
  async diff({ path }, { files }) {
    if (files.lstat(path)?.type !== 'file') return undefined
    return { label: path, before: await show(await hashContent(files.pieces(path))), after: '' }
  },
  check: ({ path }, { disk, files, live }) =>
    refuseMounts(disk, entryPath(files, path), 'remove', live ? files : undefined),
  irreversible: (change, host) => !keptEntries(change, host),
  undo: {
    inverse(change, host, saver) {
      const paths = keptEntries(change, host)
      if (!paths) return null
      return change.onlyEmpty ? restore(host, paths[0]!, saver) : restoreAll(host, paths, saver)
    },
  },
  observe: (change, host) => observePaths(host, keptEntries(change, host) ?? []),
  explains: (_, state) => state === null,
  apply({ path, onlyEmpty }, { disk, files }) {
    if (!onlyEmpty || files.list(path).length === 0) disk.remove(entryPath(files, path))
  },
  preview({ path, onlyEmpty }, overlay, { files }) {
    if (!onlyEmpty || files.list(path).length === 0) overlay.remove(entryPath(files, path))
  },
}

export function contentOf({ content }: Write): Content {
  if (typeof content !== 'string' && 'saved' in content)
    throw new NodemendError('bug', `the saved copy ${content.saved} was not loaded`)
  if (typeof content !== 'string' && 'pieces' in content) return content
  const bytes =
    typeof content === 'string' ? encodeText(content) : Buffer.from(content.buffer, content.byteOffset, content.length)
  return {
    size: bytes.length,
    pieces: [bytes],
    get sha256() {
      return sha256(bytes)
    },
  }
}

/** The changes that put entries back as they are now, with their ACLs and extended attributes. The first holds the rest. */
async function restoreAll(host: WritableHost, paths: string[], saver: Saver): Promise<Change[]> {
  const top = paths[0]
  if (top === undefined) return []
  const hasAttributes = ['file', 'directory'].includes(host.files.lstat(top)?.type ?? '')
  const twinOf = hasAttributes ? saver.saveAttributes(host.disk.locate(top), warnOfAttributes(host, top)) : undefined
  const changes: Change[] = []
  for (const path of paths) changes.push(...(await restore(host, path, saver, twinOf?.(path.slice(top.length)))))
  return changes
}

async function restore({ files }: Host, path: string, saver: Saver, twin?: string): Promise<Change[]> {
  const info = files.lstat(path)
  if (!info) return [{ kind: 'remove', path }]
  if (info.type === 'directory') return [{ kind: 'mkdir', path, twin, ...attributesOf(info) }]
  if (info.type === 'link') return [{ kind: 'link', path, target: info.target!, uid: info.uid, gid: info.gid }]
  // A socket or a device has no content to keep.
  if (info.type === 'other') return []
  const content = await saver.saveContent(files.pieces(path))
  return [{ kind: 'write', path, content, replaceLink: true, twin, ...attributesOf(info) }]
}

function warnOfAttributes(host: WritableHost, path: string) {
  return (reason: string) => host.warn(`the ACL or an extended attribute of ${path} could not be kept: ${reason}`)
}

/** What a removal takes away, or undefined if the journal is not to keep it. */
function keptEntries({ path, discard, onlyEmpty }: ChangeOf<'remove'>, { files }: Host): string[] | undefined {
  if (discard) return undefined
  const top = entryPath(files, path)
  if (onlyEmpty) return [top]
  const paths: string[] = []
  let bytes = 0
  for (const [entry, { size }] of walk(files, top)) {
    bytes += size
    if (paths.push(entry) > LARGEST_COPY.entries || bytes > LARGEST_COPY.bytes) return undefined
  }
  return paths
}

function observeEntry({ path }: { path: string }, host: Host): Promise<Observed> {
  return observePaths(host, [entryPath(host.files, path)])
}

export async function observePaths({ files }: Host, paths: string[]): Promise<Observed> {
  const observed: Observed = {}
  for (const path of paths) {
    const info = files.lstat(path)
    const hashed = info?.type === 'file' ? await hashPieces(files.pieces(path), 'sha256') : undefined
    const isKept = info && info.type !== 'other'
    observed[path] = isKept
      ? { type: info.type, ...attributesOf(info), target: info.target, sha256: hashed?.sha256 }
      : null
  }
  return observed
}

function writtenPath({ path, replaceLink }: Write, { files }: Host): string {
  return replaceLink ? entryPath(files, path) : files.realpath(path)
}

function requireFolder({ files }: Host, folder: string, path: string): void {
  if (files.stat(folder)?.type === 'directory') return
  throw failure(`cannot write ${path}: its folder does not exist`, `Create ${folder} first.`)
}

async function validate(host: WritableHost, argv: string[], draft: string): Promise<void> {
  const { rc, stdout, stderr } = await host.query(argv.map((word) => word.replaceAll('%s', () => draft)))
  if (rc === 0) return
  throw new NodemendError('task-failed', `failed to validate: ${(stderr || stdout).trim() || `status ${rc}`}`, {
    hint: 'The file was left as it was. Correct the new content.',
  })
}

async function show({ sha256: hash, size, pieces }: Content): Promise<string> {
  const bytes = size <= LARGEST_DIFF ? await collect(pieces) : undefined
  if (bytes && isUtf8(bytes) && !bytes.includes(0)) return readable(bytes.toString())
  return `(${size} bytes, binary or too long to show; SHA-256 ${hash.slice(0, 12)})\n`
}

function fresh({ user }: Host, type: FileInfo['type'], mode: number): FileInfo {
  return { type, mode: mode & ~process.umask(), uid: user.uid, gid: user.gid, size: 0, modified: Date.now() }
}

function withAttributes(info: FileInfo, { mode = info.mode, uid = info.uid, gid = info.gid }: Attributes): FileInfo {
  return { ...info, mode, uid, gid }
}

function attributesOf({ mode, uid, gid }: FileInfo): Attributes {
  return { mode, uid, gid }
}
