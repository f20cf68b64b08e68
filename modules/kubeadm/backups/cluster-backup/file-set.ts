import { basename, dirname, join } from 'node:path'
import type { FileInfo, Files } from '#agent/api/host.ts'
import { entryPath } from '#agent/os/files.ts'
import { refuse } from '#lib/errors.ts'
import { LARGEST_REST, type BackupFile } from '#lib/etcd/backup-format.ts'

/** No setting or certificate is larger. A snapshot that someone has left among them is. */
const LARGEST_FILE = 2 ** 20
/** What an entry takes beside its content: a header, padding and its lines in the index. */
const OVERHEAD = 2048

/** Files of the host under their real paths, with every folder and link on the way to them, parents first. */
export class FileSet {
  readonly tooLarge = new Set<string>()
  readonly #files: Files
  readonly #entries = new Map<string, BackupFile>()
  #size = 0

  constructor(files: Files) {
    this.#files = files
  }

  get entries(): BackupFile[] {
    return [...this.#entries.values()]
  }

  /** A folder comes without what is in it. `name` stands in for the path's last part. */
  add(given: string, name?: string): void {
    const info = given === '/' ? undefined : this.#files.lstat(given)
    if (!info || info.type === 'other') return
    this.add(dirname(given))
    const real = entryPath(this.#files, given)
    const path = join(dirname(real), name ?? basename(real))
    if (path === '/' || this.#entries.has(path)) return
    if (info.type === 'file' && info.size > LARGEST_FILE) return void this.tooLarge.add(path)
    this.#put(path, info, info.type === 'file' ? this.#files.read(real) : undefined)
    if (info.target) this.add(info.target.startsWith('/') ? info.target : `${dirname(real)}/${info.target}`)
  }

  #put(path: string, { type, mode, uid, gid, target }: FileInfo, content: Buffer | undefined): void {
    // kubelet removes an old certificate at any moment.
    if (type === 'other' || (type === 'file' && !content)) return
    this.#size += OVERHEAD + (content?.length ?? 0)
    if (this.#size > LARGEST_REST) {
      refuse(
        `The control plane's files take more than ${LARGEST_REST / 2 ** 20} MiB; the last was ${path}`,
        'Move what does not belong there out of the folders of certificates, manifests and patches.',
      )
    }
    this.#entries.set(path, { path, type, mode, uid, gid, target, content })
  }
}
