import { basename, dirname } from 'node:path'
import { NodemendError } from '#lib/errors.ts'
import type { Pieces } from '#lib/pieces.ts'
import type { FileInfo } from '../api/host.ts'
import { isWithin, type Tree } from './files.ts'
import { impatient } from './http.ts'

interface Entry {
  /** Undefined for what is removed. */
  info: FileInfo | undefined
  content?: Pieces
  /** Where the disk has what lies at and below this path, after a move. Null if that is gone. */
  origin?: string | null
}

/** The file changes of a preview, kept in memory. Paths have their symlinks resolved. */
export class Overlay {
  /** How this preview asks the API server and etcd. */
  readonly ask: ReturnType<typeof impatient>
  readonly #entries: Map<string, Entry>

  /** With `from` it starts as a copy of that. */
  constructor(from?: Overlay) {
    this.ask = from?.ask ?? impatient()
    this.#entries = new Map(from && from.#entries)
  }

  /** Without `content`, a file keeps the content that it has. */
  put(path: string, info: FileInfo, content?: Pieces): void {
    const old = this.#entries.get(path)
    this.#entries.set(path, { info, content: content ?? old?.content, origin: old?.origin })
  }

  remove(path: string): void {
    for (const other of this.#entries.keys()) if (isWithin(other, path)) this.#entries.delete(other)
    this.#entries.set(path, { info: undefined, origin: null })
  }

  move(from: string, to: string, info: FileInfo): void {
    const top = { ...this.#entries.get(from), info, origin: this.#onDisk(from) }
    const moved = [...this.#entries].filter(([path]) => isWithin(path, from))
    this.remove(from)
    for (const [path, entry] of moved) this.#entries.set(to + path.slice(from.length), entry)
    this.#entries.set(to, top)
  }

  over(disk: Tree): Tree {
    const fromDisk = <T>(path: string, look: (path: string) => T) => {
      const real = this.#onDisk(path)
      return real === null ? undefined : look(real)
    }
    return {
      follow: disk.follow,
      info: (path) => (this.#entries.has(path) ? this.#entries.get(path)!.info : fromDisk(path, (at) => disk.info(at))),
      pieces: (path) => this.#entries.get(path)?.content ?? fromDisk(path, (at) => disk.pieces(at)) ?? [],
      open: (path) => disk.open(this.#onDisk(path) ?? path),
      read: (path) => {
        const content = this.#entries.get(path)?.content
        if (!content) return fromDisk(path, (at) => disk.read(at))
        if (Symbol.iterator in content) return Buffer.concat([...content])
        throw new NodemendError('unknown-value', `${path} is a large file that a preview leaves on the controller`)
      },
      list: (path) => {
        const names = new Set(fromDisk(path, (at) => disk.list(at)))
        for (const [other, entry] of this.#entries) {
          if (dirname(other) !== path) continue
          if (entry.info) names.add(basename(other))
          else names.delete(basename(other))
        }
        return [...names]
      },
    }
  }

  #onDisk(path: string): string | null {
    for (let at = path; at !== '/'; at = dirname(at)) {
      const origin = this.#entries.get(at)?.origin
      if (origin !== undefined) return origin && origin + path.slice(at.length)
    }
    return path
  }
}
