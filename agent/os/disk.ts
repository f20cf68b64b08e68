import * as fs from 'node:fs'
import { basename, dirname } from 'node:path'
import { orUndefined, sha256 } from '#lib/data.ts'
import { errnoOf, failure } from '#lib/errors.ts'
import { fromDescriptor, type OpenFile } from '#lib/open-file.ts'
import { collect, filePieces, verified, type Content, type Pieces } from '#lib/pieces.ts'
import { syncPath } from '#lib/stored.ts'
import type { Attributes, ChangeOf } from '#protocol/change.ts'
import type { FileInfo } from '../api/host.ts'
import { copyAttributes, copyLabel, narrowed, openForAttributes, type Warn } from './extended-attributes.ts'
import type { Tree } from './files.ts'
import { actAs, type Identity } from './identity.ts'

/** The real files below a root, as one user. Paths are the host's, with their symlinks already resolved. */
export class Disk implements Tree {
  readonly follow: Tree['follow']
  readonly #root: string
  readonly #identity: Identity | undefined

  constructor(root: string | undefined, identity?: Identity) {
    this.#root = root ?? ''
    this.#identity = identity
    this.follow = root ? undefined : (path) => this.#look(path, (real) => toInfo(fs.statSync(real), real))
  }

  /** Where a path of the host is on this machine. */
  locate(path: string): string {
    return this.#root + path
  }

  isResolved(path: string): boolean {
    const real = this.locate(path)
    // An error costs many times as much as the call, and new files are common.
    return orUndefined(() => this.#act(() => fs.existsSync(real) && fs.realpathSync.native(real) === real)) ?? false
  }

  info(path: string): FileInfo | undefined {
    return this.#look(path, (real) => {
      const stats = fs.lstatSync(real, { throwIfNoEntry: false })
      return stats && toInfo(stats, real)
    })
  }

  read(path: string): Buffer | undefined {
    return this.#look(path, (real) => fs.readFileSync(real))
  }

  pieces(path: string): Pieces {
    return filePieces(() => this.#act(() => fs.openSync(this.locate(path), 'r')))
  }

  open(path: string): OpenFile {
    return fromDescriptor(this.#act(() => fs.openSync(this.locate(path), 'r')))
  }

  list(path: string): string[] {
    return this.#look(path, (real) => fs.readdirSync(real)) ?? []
  }

  /** Writes the content beside the path, under a name that neither kubelet nor a container runtime loads. */
  async draft(path: string, pieces: Pieces, write: ChangeOf<'write'>, warn: Warn): Promise<void> {
    const real = this.locate(draftOf(path))
    const old = this.info(path)
    const kept = old?.type === 'file' ? old : undefined
    const { mode = kept?.mode, uid = kept?.uid, gid = kept?.gid } = write
    this.discardDraft(path)
    let source = write.twin ? openForAttributes(write.twin) : undefined
    let fd: number | undefined
    try {
      const draft = (fd = this.#act(() => {
        if (kept && !write.bookkeeping) source ??= openForAttributes(this.locate(path))
        if (source !== undefined) source = narrowed(source, mode!, real, warn)
        return fs.openSync(real, 'wx', mode === undefined ? 0o666 : 0o600)
      }))
      for await (const piece of pieces) this.#act(() => fs.writeFileSync(draft, piece))
      this.#act(() => {
        // Writing and a new owner both clear capabilities, and the mode sets the ACL's mask, so the order matters.
        setAttributes(real, { uid, gid })
        if (source !== undefined) copyAttributes(source, draft, warn)
        setAttributes(real, { mode })
        if (kept) copyLabel(this.locate(path), real)
      })
      fs.fsyncSync(draft)
    } finally {
      for (const open of [source, fd]) if (open !== undefined) fs.closeSync(open)
    }
  }

  /** The file is dated now, since a process that has started while the draft was synced or validated has the old one. */
  publish(path: string): void {
    this.#act(() => fs.lutimesSync(this.locate(draftOf(path)), new Date(), new Date()))
    this.#replaceByDraft(path)
  }

  #replaceByDraft(path: string): void {
    this.#act(() => fs.renameSync(this.locate(draftOf(path)), this.locate(path)))
    syncPath(dirname(this.locate(path)))
  }

  /** The last resort of a write whose draft could not be made or put in place. Any other `error` is thrown again. */
  async overwrite(path: string, content: Content, write: ChangeOf<'write'>, error: unknown): Promise<void> {
    const errno = errnoOf(error) ?? ''
    // Without a draft, nothing has been validated.
    const isShut = ['EACCES', 'EPERM', 'EROFS'].includes(errno) && !write.validate
    if (!write.inPlace || this.info(path)?.type !== 'file' || (errno !== 'EBUSY' && !isShut))
      throw explained(path, error)
    const bytes = await collect(verified(content))
    const real = this.locate(path)
    const fd = this.#act(() => fs.openSync(real, fs.constants.O_WRONLY | fs.constants.O_NOFOLLOW))
    try {
      // First, so that private content is never open to others. The file is cut last, so that it is never empty.
      this.setAttributes(path, write)
      fs.writeFileSync(fd, bytes)
      fs.ftruncateSync(fd, bytes.length)
      fs.fsyncSync(fd)
    } finally {
      fs.closeSync(fd)
    }
  }

  /** A path's draft always has the same name, so that what a killed run left is cleared by the next. */
  discardDraft(path: string): void {
    if (this.info(draftOf(path))) this.#act(() => fs.rmSync(this.locate(draftOf(path)), { force: true }))
  }

  link(path: string, target: string, { hard, uid, gid }: Attributes & { hard?: boolean }): void {
    const real = this.locate(draftOf(path))
    this.discardDraft(path)
    try {
      this.#act(() => {
        if (hard) fs.linkSync(this.locate(target), real)
        else fs.symlinkSync(target, real)
        setAttributes(real, { uid, gid })
      })
      this.#replaceByDraft(path)
    } finally {
      this.discardDraft(path)
    }
  }

  mkdir(path: string, mkdir: ChangeOf<'mkdir'>, warn: Warn): void {
    // Made with the wanted mode from the start, so that a private folder is never open to others.
    if (this.info(path)?.type !== 'directory') this.#act(() => fs.mkdirSync(this.locate(path), mkdir.mode))
    this.setAttributes(path, mkdir)
    if (!mkdir.twin) return
    const [twin, folder] = [openForAttributes(mkdir.twin), this.#act(() => openForAttributes(this.locate(path)))]
    this.#act(() => copyAttributes(twin, folder, warn))
    for (const fd of [twin, folder]) fs.closeSync(fd)
    this.setAttributes(path, mkdir)
  }

  setAttributes(path: string, attributes: Attributes, times?: { access: number; modify: number }): void {
    this.#act(() => {
      setAttributes(this.locate(path), attributes)
      if (times) fs.lutimesSync(this.locate(path), times.access, times.modify)
    })
  }

  /** The caller has proved that nothing is at `to`. */
  move(from: string, to: string): void {
    this.#act(() => fs.renameSync(this.locate(from), this.locate(to)))
    for (const folder of new Set([dirname(to), dirname(from)])) syncPath(this.locate(folder))
  }

  /** The caller has proved that no mount is at or below the path. */
  remove(path: string): void {
    this.#act(() => fs.rmSync(this.locate(path), { recursive: true, force: true }))
  }

  #look<T>(path: string, look: (real: string) => T): T | undefined {
    try {
      return this.#act(() => look(this.locate(path)))
    } catch (error) {
      // ESRCH: a process that ended while its /proc entry was being read.
      if (['ENOENT', 'ENOTDIR', 'ESRCH'].includes(errnoOf(error) ?? '')) return undefined
      throw error
    }
  }

  #act<T>(work: () => T): T {
    return actAs(this.#identity, work)
  }
}

export function draftOf(path: string): string {
  return `${dirname(path).replace(/\/$/, '')}/.nodemend-${sha256(basename(path)).slice(0, 12)}.tmp`
}

function explained(path: string, error: unknown): unknown {
  if ((error as NodeJS.ErrnoException).syscall !== 'rename') return error
  if (errnoOf(error) === 'EBUSY')
    return failure(`cannot replace ${path}: it is a mount point`, 'Set `unsafe_writes: true` to overwrite it in place.')
  if (errnoOf(error) !== 'EPERM') return error
  return failure(
    `cannot replace ${path}: it is not permitted`,
    'If `lsattr` shows the flag i, set `attributes: -i` first.',
  )
}

function setAttributes(real: string, { mode, uid, gid }: Attributes): void {
  const now = fs.lstatSync(real)
  const owner = [uid ?? now.uid, gid ?? now.gid] as const
  if (owner[0] !== now.uid || owner[1] !== now.gid) fs.lchownSync(real, ...owner)
  // After the owner, since a new owner clears the setuid bit.
  if (mode !== undefined && !now.isSymbolicLink()) fs.chmodSync(real, mode)
}

function toInfo(stats: fs.Stats, real: string): FileInfo {
  const type = stats.isFile() ? 'file' : stats.isDirectory() ? 'directory' : stats.isSymbolicLink() ? 'link' : 'other'
  const { uid, gid, size, mtimeMs: modified } = stats
  const target = type === 'link' ? fs.readlinkSync(real) : undefined
  return { type, mode: stats.mode & 0o7777, uid, gid, size, modified, target, stats }
}
