import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { basename, dirname } from 'node:path'
import type { Attributes } from '../../protocol/change.ts'
import { sha256 } from '../../protocol/data.ts'
import { errnoOf } from '../../protocol/errors.ts'
import { syncPath } from '../../protocol/stored.ts'
import type { Tree } from './files.ts'
import type { FileInfo } from './host.ts'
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
    try {
      return this.#act(() => fs.realpathSync.native(this.locate(path))) === this.locate(path)
    } catch {
      return false
    }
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

  list(path: string): string[] {
    return this.#look(path, (real) => fs.readdirSync(real)) ?? []
  }

  /** Writes the content beside the path, under a name that neither kubelet nor a container runtime loads. */
  draft(path: string, content: Uint8Array, attributes: Attributes): string {
    const draft = draftOf(path)
    const old = this.info(path)
    const kept = old?.type === 'file' ? old : undefined
    this.#drafting(draft, (real) => {
      const fd = fs.openSync(real, 'wx', kept || attributes.mode !== undefined ? 0o600 : 0o666)
      try {
        fs.writeFileSync(fd, content)
        const { mode = kept?.mode, uid = kept?.uid, gid = kept?.gid } = attributes
        setAttributes(real, { mode, uid, gid })
        if (kept) copyLabel(this.locate(path), real)
        fs.fsyncSync(fd)
      } finally {
        fs.closeSync(fd)
      }
    })
    return draft
  }

  /** Puts a draft in place, in one step. */
  publish(draft: string, path: string): void {
    try {
      this.#act(() => fs.renameSync(this.locate(draft), this.locate(path)))
    } finally {
      this.discard(draft)
    }
    syncPath(dirname(this.locate(path)))
  }

  discard(draft: string): void {
    this.#act(() => fs.rmSync(this.locate(draft), { force: true }))
  }

  link(path: string, target: string, { hard, uid, gid }: Attributes & { hard?: boolean }): void {
    const draft = draftOf(path)
    this.#drafting(draft, (real) => {
      if (hard) fs.linkSync(this.locate(target), real)
      else fs.symlinkSync(target, real)
      setAttributes(real, { uid, gid })
    })
    this.publish(draft, path)
  }

  mkdir(path: string, attributes: Attributes): void {
    // Made with the wanted mode from the start, so that a private folder is never open to others.
    if (this.info(path)?.type !== 'directory') this.#act(() => fs.mkdirSync(this.locate(path), attributes.mode))
    this.setAttributes(path, attributes)
  }

  setAttributes(path: string, attributes: Attributes, times?: { access: number; modify: number }): void {
    this.#act(() => {
      setAttributes(this.locate(path), attributes)
      if (times) fs.lutimesSync(this.locate(path), times.access, times.modify)
    })
  }

  /** The caller has proved that no mount is at or below the path. */
  remove(path: string): void {
    this.#act(() => fs.rmSync(this.locate(path), { recursive: true, force: true }))
  }

  #drafting(draft: string, make: (real: string) => void): void {
    // The name is always the same, so that what a killed run left is cleared by the next.
    this.discard(draft)
    try {
      this.#act(() => make(this.locate(draft)))
    } catch (error) {
      this.discard(draft)
      throw error
    }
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

function setAttributes(real: string, { mode, uid, gid }: Attributes): void {
  const now = fs.lstatSync(real)
  const owner = [uid ?? now.uid, gid ?? now.gid] as const
  if (owner[0] !== now.uid || owner[1] !== now.gid) fs.lchownSync(real, ...owner)
  // After the owner, since a new owner clears the setuid bit.
  if (mode !== undefined && !now.isSymbolicLink()) fs.chmodSync(real, mode)
}

/** Node cannot set extended attributes. */
function copyLabel(from: string, to: string): void {
  if (!fs.existsSync('/sys/fs/selinux/enforce')) return
  const labelOf = (path: string) => execFileSync('stat', ['-c', '%C', '--', path], { encoding: 'utf8' })
  if (labelOf(from) !== labelOf(to)) execFileSync('chcon', ['--reference', from, '--', to])
}

function toInfo(stats: fs.Stats, real: string): FileInfo {
  const type = stats.isFile() ? 'file' : stats.isDirectory() ? 'directory' : stats.isSymbolicLink() ? 'link' : 'other'
  const { uid, gid, size, mtimeMs: modified } = stats
  const target = type === 'link' ? fs.readlinkSync(real) : undefined
  return { type, mode: stats.mode & 0o7777, uid, gid, size, modified, target, stats }
}
