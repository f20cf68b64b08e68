import { basename, dirname } from 'node:path'
import type { Tree } from './files.ts'
import type { FileInfo } from './host.ts'
import { impatient } from './http.ts'

interface Entry {
  /** Undefined for what is removed. */
  info: FileInfo | undefined
  content?: Buffer
  /** What the disk has below this path is gone. */
  hidesDisk: boolean
}

/** The file changes of a preview, kept in memory. Paths have their symlinks resolved. */
export class Overlay {
  /** How this preview asks the API server and etcd. */
  readonly ask = impatient()
  readonly #entries = new Map<string, Entry>()

  /** Without `content`, a file keeps the content that it has. */
  put(path: string, info: FileInfo, content?: Buffer): void {
    const old = this.#entries.get(path)
    this.#entries.set(path, { info, content: content ?? old?.content, hidesDisk: old?.hidesDisk ?? false })
  }

  remove(path: string): void {
    for (const other of this.#entries.keys()) if (other.startsWith(`${path}/`)) this.#entries.delete(other)
    this.#entries.set(path, { info: undefined, hidesDisk: true })
  }

  over(disk: Tree): Tree {
    const info = (path: string) => {
      const entry = this.#entries.get(path)
      return entry ? entry.info : this.#hidden(path) ? undefined : disk.info(path)
    }
    return {
      info,
      follow: disk.follow,
      read: (path) => this.#entries.get(path)?.content ?? (this.#hidden(path) ? undefined : disk.read(path)),
      list: (path) => {
        const names = new Set(this.#hidden(path) ? [] : disk.list(path))
        for (const [other, entry] of this.#entries) {
          if (dirname(other) !== path) continue
          if (entry.info) names.add(basename(other))
          else names.delete(basename(other))
        }
        return [...names]
      },
    }
  }

  #hidden(path: string): boolean {
    for (let at = path; at !== '/'; at = dirname(at)) if (this.#entries.get(at)?.hidesDisk) return true
    return false
  }
}
