// What a run has replaced or removed, kept beside its journal for a rollback.
import { randomUUID } from 'node:crypto'
import { existsSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { NodemendError } from '#lib/errors.ts'
import { Checksums, filePieces, hashContent, paced, type Pieces } from '#lib/pieces.ts'
import { makePrivateDir, syncPath } from '#lib/stored.ts'
import type { Change } from '#protocol/change.ts'
import type { Saver } from '../changes/handler.ts'
import { saveTwins, twinName, type Warn } from '../os/extended-attributes.ts'

export class SavedCopies implements Saver {
  readonly #contents: string
  readonly #twins: string

  constructor(runDir: string) {
    this.#contents = join(runDir, 'saved')
    this.#twins = join(runDir, 'attributes')
  }

  async saveContent(pieces: Pieces): Promise<{ saved: string }> {
    makePrivateDir(this.#contents)
    const draft = join(this.#contents, `${randomUUID()}.tmp`)
    const checksums = new Checksums(['sha256'])
    try {
      writeFileSync(draft, '', { mode: 0o600 })
      for await (const piece of paced(pieces)) {
        writeFileSync(draft, piece, { flag: 'a' })
        checksums.add(piece)
      }
      const saved = checksums.finish().sha256
      if (existsSync(join(this.#contents, saved))) return { saved }
      syncPath(draft)
      renameSync(draft, join(this.#contents, saved))
      syncPath(this.#contents)
      return { saved }
    } finally {
      rmSync(draft, { force: true })
    }
  }

  saveAttributes(top: string, warn: Warn): (below: string) => string {
    const id = randomUUID()
    makePrivateDir(join(this.#twins, id))
    saveTwins(top, join(this.#twins, id), warn)
    return (below) => `${id}/${twinName(below)}`
  }

  /** An inverse with what was saved for it. Its content is verified now, and read when it is written. */
  async load(change: Change): Promise<Change> {
    if (change.kind !== 'write' && change.kind !== 'mkdir') return change
    const twin = change.twin && join(this.#twins, change.twin)
    const loaded = { ...change, twin: twin && existsSync(twin) ? twin : undefined }
    if (loaded.kind !== 'write' || typeof loaded.content === 'string' || !('saved' in loaded.content)) return loaded
    const path = join(this.#contents, loaded.content.saved)
    const content = existsSync(path) ? await hashContent(filePieces(() => openSync(path, 'r'))) : undefined
    if (content?.sha256 === loaded.content.saved) return { ...loaded, content }
    throw new NodemendError('irreversible', `the saved copy of ${change.path} is missing or damaged`, {
      place: { file: path },
      hint: 'Restore that file by hand.',
    })
  }
}
