// Content of any size, handled a piece at a time so that memory stays bounded.
import { createHash } from 'node:crypto'
import { closeSync, fstatSync, readSync } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { NodemendError } from './errors.ts'

/** In base64 it stays under 128 KiB. V8 keeps longer strings apart from the rest, where they are freed late. */
export const PIECE = 64 * 1024
/** How much a transfer keeps in flight, and so how much takes a single round trip. */
export const WINDOW = 8 * 2 ** 20
export const LARGEST_DIFF = 256 * 1024

export type Pieces = Iterable<Buffer> | AsyncIterable<Buffer>

/** Gives fewer bytes only at the content's end. It may put them in `scratch`, in place of a new buffer. */
export type ReadAt = (offset: number, length: number, scratch?: Buffer) => Buffer

export interface Content {
  sha256: string
  size: number
  /** Each loop over them starts from the beginning. */
  pieces: Pieces
}

/** The file is opened for each loop, and closed when that ends. */
export function filePieces(open: () => number): Iterable<Buffer> {
  return {
    *[Symbol.iterator]() {
      const fd = open()
      try {
        // The size is only a guess: files in /proc have none, and logs grow.
        for (let left = fstatSync(fd).size; ;) {
          const piece = Buffer.allocUnsafe(Math.min(Math.max(left, 4000), PIECE))
          const length = readSync(fd, piece)
          if (length === 0) return
          left -= length
          yield piece.subarray(0, length)
        }
      } finally {
        closeSync(fd)
      }
    },
  }
}

export function* rangePieces({ size, read }: { size: number; read: ReadAt }): Generator<Buffer> {
  for (let at = 0; at < size; at += PIECE) yield read(at, Math.min(PIECE, size - at))
}

/** Joins small pieces, since each costs a message. */
export async function* inWholePieces(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let [whole, filled] = [Buffer.allocUnsafe(PIECE), 0]
  for await (const piece of pieces) {
    for (let at = 0; at < piece.length;) {
      const part = piece.subarray(at, at + PIECE - filled)
      whole.set(part, filled)
      at += part.length
      filled += part.length
      if (filled < PIECE) continue
      yield whole
      whole = Buffer.allocUnsafe(PIECE)
      filled = 0
    }
  }
  if (filled > 0) yield whole.subarray(0, filled)
}

/** Lets pings and other hosts have their turn during a long read. */
export async function* paced(pieces: Pieces): AsyncGenerator<Buffer> {
  for await (const piece of pieces) {
    yield piece
    if (piece.length >= PIECE) await setImmediate()
  }
}

export class Checksums<Algorithm extends string> {
  size = 0
  readonly #hashes

  constructor(algorithms: Algorithm[]) {
    this.#hashes = algorithms.map((algorithm) => [algorithm, createHash(algorithm)] as const)
  }

  add(piece: Buffer): void {
    this.size += piece.length
    for (const [, hash] of this.#hashes) hash.update(piece)
  }

  finish(): Record<Algorithm, string> {
    return Object.fromEntries(this.#hashes.map(([name, hash]) => [name, hash.digest('hex')])) as Record<
      Algorithm,
      string
    >
  }
}

/** The size, and a checksum for each algorithm, in one pass. */
export async function hashPieces<Algorithm extends string>(pieces: Pieces, ...algorithms: Algorithm[]) {
  const checksums = new Checksums(algorithms)
  for await (const piece of paced(pieces)) checksums.add(piece)
  return { ...checksums.finish(), size: checksums.size }
}

export async function hashContent(pieces: Pieces): Promise<Content> {
  return { ...(await hashPieces(pieces, 'sha256')), pieces }
}

/** Throws after the last piece unless they were the content. What has been appended since it was hashed is left out. */
export async function* verified({ sha256, size, pieces }: Content): AsyncGenerator<Buffer> {
  const checksums = new Checksums(['sha256'])
  for await (const whole of paced(pieces)) {
    const piece = whole.subarray(0, size - checksums.size)
    checksums.add(piece)
    yield piece
    if (checksums.size === size) break
  }
  if (checksums.finish().sha256 === sha256) return
  throw new NodemendError('task-failed', 'the source changed while it was being copied, or was damaged on its way', {
    hint: 'Nothing was replaced. Run the task again.',
  })
}

export async function collect(pieces: Pieces): Promise<Buffer> {
  const all: Buffer[] = []
  for await (const piece of paced(pieces)) all.push(piece)
  return all.length === 1 ? all[0]! : Buffer.concat(all)
}

/** Says of each file of a task, by its size, whether it may be held in memory. One that a diff can show always may. */
export function memoryAllowance(): (size: number) => boolean {
  let left = WINDOW
  return (size) => size <= LARGEST_DIFF || (left -= size) >= 0
}
