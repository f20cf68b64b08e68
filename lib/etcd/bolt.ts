// Reads bbolt, the B+ tree in which etcd keeps its database. Every page is checked, since the file may be damaged.
import type { ReadAt } from '../pieces.ts'

export const PAGE_HEADER = 16
export const ELEMENT = 16
export const PAGE_TYPE = { branch: 1, leaf: 2, meta: 4 }
/** Offsets in a meta page. */
export const META = { magic: 16, pageSize: 24, root: 32, freelist: 48, pages: 56, transaction: 64, checksum: 72 }
export const META_BYTES = 80
/** A bucket's value starts with its root page and a counter. If that page is 0, the bucket's only page follows. */
export const BUCKET_HEADER = 16

const MAGIC = 0xed0cdaed
const PAGE_SIZES = [4096, 8192, 16384, 32768, 65536]
const DEEPEST = 64
/** Room for a leaf with two of the largest objects. */
const SCRATCH_BYTES = 4 * 2 ** 20

export interface BoltFile {
  size: number
  read: ReadAt
}

export interface BoltEntry {
  key: Buffer
  value: Buffer
}

export type BoltNode = { entries: BoltEntry[] } | { children: { key: Buffer; page: number }[] }

/** Its message says what is wrong. */
export class DamagedData extends Error {}

export class Bolt {
  /** The newer of the two meta pages. */
  readonly meta: Buffer
  readonly pageSize: number
  /** How many are in use, or free for use. The file may be longer. */
  readonly pages: number
  readonly buckets: BoltEntry[]
  readonly #read: ReadAt

  constructor({ size, read }: BoltFile) {
    this.#read = read
    this.meta = newestMeta(read)
    this.pageSize = this.meta.readUInt32LE(META.pageSize)
    this.pages = numberAt(this.meta, META.pages)
    if (size < this.pages * this.pageSize) throw new DamagedData('it is cut off')
    this.buckets = [...this.#walk(this.node(numberAt(this.meta, META.root)), 0)]
  }

  /** From the last key to the first. A bucket that is not there is empty. */
  entries(bucket: string): Iterable<BoltEntry> {
    return this.#walk(this.rootOf(bucket), 0)
  }

  /** The same for a large bucket. It leaves no garbage, since each entry is overwritten by the next. */
  scan(bucket: string): Iterable<BoltEntry> {
    return this.#walk(this.rootOf(bucket), 0, Buffer.allocUnsafe(SCRATCH_BYTES))
  }

  /** For small buckets. */
  get(bucket: string, key: string): Buffer | undefined {
    return [...this.entries(bucket)].find((entry) => entry.key.toString() === key)?.value
  }

  rootOf(bucket: string): BoltNode {
    const value = this.buckets.find(({ key }) => key.toString() === bucket)?.value
    if (!value) return { entries: [] }
    if (value.length < BUCKET_HEADER) throw new DamagedData(`its bucket ${bucket} is unreadable`)
    const page = numberAt(value, 0)
    return page === 0 ? parseNode(value.subarray(BUCKET_HEADER), `its bucket ${bucket}`) : this.node(page)
  }

  node(page: number, scratch?: Buffer): BoltNode {
    const first = page < this.pages ? this.#read(page * this.pageSize, this.pageSize, scratch) : undefined
    const length = first ? 1 + first.readUInt32LE(12) : 0
    if (!first || numberAt(first, 0) !== page || page + length > this.pages)
      throw new DamagedData(`its page ${page} is unreadable`)
    const whole = length > 1 ? this.#read(page * this.pageSize, length * this.pageSize, scratch) : first
    return parseNode(whole, `its page ${page}`)
  }

  *#walk(node: BoltNode, depth: number, scratch?: Buffer): Generator<BoltEntry> {
    if (depth > DEEPEST) throw new DamagedData('its pages lead in a circle')
    if ('entries' in node) yield* node.entries.toReversed()
    else
      for (const { page } of node.children.toReversed()) yield* this.#walk(this.node(page, scratch), depth + 1, scratch)
  }
}

/** FNV-1a. */
export function metaChecksum(meta: Buffer): bigint {
  const bytes = [...meta.subarray(META.magic, META.checksum)]
  return bytes.reduce((hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n), 0xcbf29ce484222325n)
}

/** The second is one page in, and only a sound one tells how large a page is. */
function newestMeta(read: ReadAt): Buffer {
  const sound = [0, ...PAGE_SIZES].flatMap((offset) => {
    const meta = read(offset, META_BYTES)
    if (meta.length < META_BYTES || meta.readUInt32LE(META.magic) !== MAGIC) return []
    const pageSize = meta.readUInt32LE(META.pageSize)
    const isPlaced = PAGE_SIZES.includes(pageSize) && [0, pageSize].includes(offset)
    return isPlaced && meta.readBigUInt64LE(META.checksum) === metaChecksum(meta) ? [meta] : []
  })
  const [newest] = sound.sort((a, b) => numberAt(b, META.transaction) - numberAt(a, META.transaction))
  if (!newest) throw new DamagedData('it does not begin as a database of etcd does')
  return newest
}

function parseNode(page: Buffer, what: string): BoltNode {
  const slice = (start: number, length: number) => {
    if (start + length > page.length) throw new DamagedData(`${what} is unreadable`)
    return page.subarray(start, start + length)
  }
  const header = slice(0, PAGE_HEADER)
  const [type, count] = [header.readUInt16LE(8), header.readUInt16LE(10)]
  slice(PAGE_HEADER, count * ELEMENT)
  const offsets = Array.from({ length: count }, (_, index) => PAGE_HEADER + index * ELEMENT)
  if (type === PAGE_TYPE.leaf) {
    const entryAt = (at: number) => {
      const [start, keyLength] = [at + page.readUInt32LE(at + 4), page.readUInt32LE(at + 8)]
      return { key: slice(start, keyLength), value: slice(start + keyLength, page.readUInt32LE(at + 12)) }
    }
    return { entries: offsets.map(entryAt) }
  }
  if (type !== PAGE_TYPE.branch || count === 0) throw new DamagedData(`${what} is unreadable`)
  const childAt = (at: number) => ({
    key: slice(at + page.readUInt32LE(at), page.readUInt32LE(at + 4)),
    page: numberAt(page, at + 8),
  })
  return { children: offsets.map(childAt) }
}

function numberAt(bytes: Buffer, offset: number): number {
  return Number(bytes.readBigUInt64LE(offset))
}
