import { isUtf8 } from 'node:buffer'
import { dirname } from 'node:path'
import type { Attributes, Change, ChangeOf } from '../../../protocol/change.ts'
import { isDict, sha256 } from '../../../protocol/data.ts'
import { NodemendError } from '../../../protocol/errors.ts'
import { readable } from '../../formats/readable.ts'
import { encodeText } from '../../formats/text.ts'
import { draftOf } from '../../host/disk.ts'
import { entryPath, walk } from '../../host/files.ts'
import type { FileInfo, Host, Machine } from '../../host/host.ts'
import { refuseMounts } from '../../host/mounts.ts'
import type { Kind, Kinds, Observed, Save } from './kind.ts'

const LARGEST_DIFF = 256 * 1024
/** Beyond this, a removal is not copied into the journal, and so has no inverse. */
const LARGEST_COPY = { bytes: 256 * 1024 * 1024, entries: 10_000 }

type Write = ChangeOf<'write'>

const write: Kind<Write> = {
  live: false,
  summary: ({ path }) => `write ${path}`,
  diff(change, host) {
    const sides = [host.files.read(change.path) ?? Buffer.alloc(0), bytesOf(change)]
    const [before, after] = sides.map(showable) as [string, string]
    return { label: change.path, before, after }
  },
  check(change, host) {
    if (host.files.lstat(writtenPath(change, host))?.type !== 'other') return
    throw new NodemendError('task-failed', `will not replace ${change.path}: it is a device, a socket or a pipe`)
  },
  undo: { inverse: (change, host, save) => restore(host, writtenPath(change, host), save) },
  tidy: (change, machine) => machine.disk.discard(draftOf(writtenPath(change, machine))),
  observe: (change, host) => observe(host, [writtenPath(change, host)]),
  // The journal has the content's hash in place of the content.
  explains: ({ content }, state) => isDict(state) && isDict(content) && state.sha256 === content.saved,
  async apply(change, machine) {
    const path = writtenPath(change, machine)
    requireFolder(machine, dirname(path), change.path)
    const draft = machine.disk.draft(path, bytesOf(change), change)
    try {
      if (change.validate && machine.live) await validate(machine, change.validate, draft)
      machine.disk.publish(draft, path)
    } finally {
      machine.disk.discard(draft)
    }
  },
  preview(change, overlay, host) {
    const [path, content] = [writtenPath(change, host), bytesOf(change)]
    const old = host.files.lstat(path)
    const base = old?.type === 'file' ? old : fresh(host, 'file', 0o666)
    overlay.put(path, { ...withAttributes(base, change), size: content.length, modified: Date.now() }, content)
  },
}

const mkdir: Kind<ChangeOf<'mkdir'>> = {
  live: false,
  summary: ({ path }) => `create folder ${path}`,
  undo: { inverse: ({ path }, host) => [{ kind: 'remove', path: entryPath(host.files, path), onlyEmpty: true }] },
  observe: observeEntry,
  explains: (_, state) => isDict(state) && state.type === 'directory',
  apply: (change, { disk, files }) => disk.mkdir(files.realpath(change.path), change),
  preview(change, overlay, host) {
    const base = host.files.stat(change.path) ?? fresh(host, 'directory', 0o777)
    overlay.put(host.files.realpath(change.path), withAttributes(base, change))
  },
}

const attributes: Kind<ChangeOf<'attributes'>> = {
  live: false,
  summary({ path, mode, uid, gid, times }) {
    const parts = [mode !== undefined && `mode ${octal(mode)}`, uid !== undefined && `owner ${uid}`]
    parts.push(gid !== undefined && `group ${gid}`, times !== undefined && 'times')
    return `set ${parts.filter(Boolean).join(', ')} of ${path}`
  },
  diff(change, host) {
    const old = host.files.lstat(change.path)
    const show = ({ mode, uid, gid }: FileInfo) => `mode: ${octal(mode)}\nowner: ${uid}\ngroup: ${gid}\n`
    return old && { label: change.path, before: show(old), after: show(withAttributes(old, change)) }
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

const link: Kind<ChangeOf<'link'>> = {
  live: false,
  summary: ({ path, target }) => `link ${path} to ${target}`,
  undo: { inverse: ({ path }, host, save) => restore(host, entryPath(host.files, path), save) },
  observe: observeEntry,
  tidy: ({ path }, { disk, files }) => disk.discard(draftOf(entryPath(files, path))),
  explains: ({ target, hard }, state) => isDict(state) && (hard === true || state.target === target),
  apply({ path, target, hard, uid, gid }, { disk, files }) {
    disk.link(entryPath(files, path), hard ? files.realpath(target) : target, { hard, uid, gid })
  },
  preview(change, overlay, host) {
    const path = entryPath(host.files, change.path)
    const twin = change.hard ? host.files.stat(change.target) : undefined
    if (twin) overlay.put(path, twin, host.files.read(change.target))
    else overlay.put(path, { ...withAttributes(fresh(host, 'link', 0), change), mode: 0o777, target: change.target })
  },
}

const remove: Kind<ChangeOf<'remove'>> = {
  live: false,
  summary: ({ path }) => `remove ${path}`,
  diff({ path }, { files }) {
    const content = files.lstat(path)?.type === 'file' ? files.read(path) : undefined
    return content && { label: path, before: showable(content), after: '' }
  },
  check: ({ path }, { disk, files }) => refuseMounts(disk, entryPath(files, path), 'remove'),
  irreversible: (change, host) => !keptEntries(change, host),
  undo: {
    inverse: (change, host, save) => keptEntries(change, host)?.flatMap((path) => restore(host, path, save)) ?? null,
  },
  observe: (change, host) => observe(host, keptEntries(change, host) ?? []),
  explains: (_, state) => state === null,
  apply({ path, onlyEmpty }, { disk, files }) {
    if (!onlyEmpty || files.list(path).length === 0) disk.remove(entryPath(files, path))
  },
  preview: ({ path }, overlay, { files }) => overlay.remove(entryPath(files, path)),
}

export const fileKinds: Kinds<'write' | 'mkdir' | 'attributes' | 'link' | 'remove'> = {
  write,
  mkdir,
  attributes,
  link,
  remove,
}

export function bytesOf({ content }: Write): Buffer {
  if (typeof content === 'string') return encodeText(content)
  if (content instanceof Uint8Array) return Buffer.from(content.buffer, content.byteOffset, content.length)
  throw new NodemendError('bug', `the saved copy ${content.saved} was not loaded`)
}

/** The change that puts an entry back as it is now. */
function restore({ files }: Host, path: string, save: Save): Change[] {
  const info = files.lstat(path)
  if (!info) return [{ kind: 'remove', path }]
  if (info.type === 'directory') return [{ kind: 'mkdir', path, ...attributesOf(info) }]
  if (info.type === 'link') return [{ kind: 'link', path, target: info.target!, uid: info.uid, gid: info.gid }]
  // A socket or a device has no content to keep.
  if (info.type === 'other') return []
  return [{ kind: 'write', path, content: save(files.read(path)!), replaceLink: true, ...attributesOf(info) }]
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

function observeEntry({ path }: { path: string }, host: Host): Observed {
  return observe(host, [entryPath(host.files, path)])
}

function observe({ files }: Host, paths: string[]): Observed {
  const stateOf = (path: string) => {
    const info = files.lstat(path)
    if (!info || info.type === 'other') return null
    const content = info.type === 'file' ? files.read(path) : undefined
    return { type: info.type, ...attributesOf(info), target: info.target, sha256: content && sha256(content) }
  }
  return Object.fromEntries(paths.map((path) => [path, stateOf(path)]))
}

function writtenPath({ path, replaceLink }: Write, { files }: Host): string {
  return replaceLink ? entryPath(files, path) : files.realpath(path)
}

function requireFolder({ files }: Host, folder: string, path: string): void {
  if (files.stat(folder)?.type === 'directory') return
  throw new NodemendError('task-failed', `cannot write ${path}: its folder does not exist`, {
    hint: `Create ${folder} first.`,
  })
}

async function validate(machine: Machine, argv: string[], draft: string): Promise<void> {
  const { rc, stdout, stderr } = await machine.query(argv.map((word) => word.replaceAll('%s', () => draft)))
  if (rc === 0) return
  throw new NodemendError('task-failed', `failed to validate: ${(stderr || stdout).trim() || `status ${rc}`}`, {
    hint: 'The file was left as it was. Correct the new content.',
  })
}

function showable(bytes: Buffer): string {
  if (bytes.length <= LARGEST_DIFF && isUtf8(bytes) && !bytes.includes(0)) return readable(bytes.toString())
  return `(${bytes.length} bytes, binary or too long to show; SHA-256 ${sha256(bytes).slice(0, 12)})\n`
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

function octal(mode: number): string {
  return mode.toString(8).padStart(4, '0')
}
