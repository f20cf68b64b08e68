// The controller's end of the files that travel to and from a host, a piece at a time.
import { randomUUID } from 'node:crypto'
import { appendFileSync, chmodSync, mkdirSync, openSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { oncePerKey, sha256 } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { Checksums, filePieces, hashPieces, PIECE, type ReadAt } from '#lib/pieces.ts'
import { syncPath } from '#lib/stored.ts'
import type { Body, FileBody } from '#protocol/messages.ts'
import { readRange } from '../files/disk.ts'

/** A file is hashed once, however many hosts get it. */
const hashVersion = oncePerKey((version) => hashFile(version.slice(version.indexOf(' ') + 1), 'sha256', 'sha1', 'md5'))

export function hashFile<Algorithm extends string>(path: string, ...algorithms: Algorithm[]) {
  const pieces = filePieces(() => openSync(path, 'r'))
  return hashPieces(pieces, ...algorithms)
}

/** What an agent may fetch during one task. */
export class Offers {
  /** By hash. */
  readonly #sources = new Map<string, ReadAt>()

  add(bytes: Buffer): Body {
    const body = { sha256: sha256(bytes), size: bytes.length }
    return this.addRanges(body, (offset, length) => bytes.subarray(offset, offset + length))
  }

  /** Content whose hash is known already, such as one member of an archive. */
  addRanges(body: Body, read: ReadAt): Body {
    const { size } = body
    this.#sources.set(body.sha256, (offset, length) =>
      offset >= 0 && offset < size ? read(offset, Math.min(length, size - offset)) : Buffer.alloc(0),
    )
    return { sha256: body.sha256, size }
  }

  async addFile(path: string): Promise<FileBody> {
    const { ino, size, ctimeMs } = statSync(path)
    const body = await hashVersion(`${ino}:${size}:${ctimeMs} ${path}`)
    this.#sources.set(body.sha256, (offset, length) => readRange(path, offset, length))
    return body
  }

  has(hash: string): boolean {
    return this.#sources.has(hash)
  }

  readPiece(hash: string, offset: number): Buffer {
    return this.#sources.get(hash)!(offset, PIECE)
  }
}

/** Takes what a planner sends, in an owner-only draft beside the path. Call `discard` last, whatever happened. */
export class Download<Algorithm extends string = string> {
  readonly draft: string
  readonly #path: string
  readonly #algorithms: Algorithm[]
  #checksums: Checksums<Algorithm> | undefined
  #failure: unknown

  constructor(path: string, algorithms: Algorithm[]) {
    this.draft = join(dirname(path), `.nodemend-${randomUUID()}.tmp`)
    this.#path = path
    this.#algorithms = algorithms
  }

  /** A step that is asked for again, after a lost connection, starts again at 0. */
  write(offset: number, piece: Buffer): void {
    try {
      if (offset === 0) {
        this.#checksums = new Checksums(this.#algorithms)
        mkdirSync(dirname(this.draft), { recursive: true })
        writeFileSync(this.draft, '', { mode: 0o600 })
      }
      if (!this.#checksums || offset !== this.#checksums.size)
        throw new NodemendError('protocol', 'a piece of a file came out of turn')
      appendFileSync(this.draft, piece)
      this.#checksums.add(piece)
    } catch (error) {
      throw (this.#failure ??= error)
    }
  }

  /** The checksums of what has arrived, or undefined if the planner sent nothing. Throws if it could not be stored. */
  finish(): Record<Algorithm, string> | undefined {
    if (this.#failure) throw this.#failure
    return this.#checksums?.finish()
  }

  keep(mode: number): void {
    syncPath(this.draft)
    chmodSync(this.draft, mode)
    renameSync(this.draft, this.#path)
  }

  discard(): void {
    if (this.#checksums) rmSync(this.draft, { force: true })
  }
}
