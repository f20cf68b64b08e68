// etcd's write-ahead log: records in files of 64 MB, with one checksum running through all of them.
import { orUndefined } from '#lib/data.ts'
import { DamagedData } from '#lib/etcd/bolt.ts'
import { bytesAt, decode, encode, numberAt, textAt } from '#lib/protobuf.ts'

export const RECORD = { metadata: 1, entry: 2, state: 3, checksum: 4, snapshot: 5 }
export const WAL_FILE = /^[\da-f]{16}-[\da-f]{16}\.wal$/
export const WAL_FILE_BYTES = 64_000_000

const LENGTH_BYTES = 8
const SECTOR = 512
const CASTAGNOLI = Int32Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? (byte >>> 1) ^ 0x82f63b78 : byte >>> 1
  return byte
})

export interface WalRecord {
  type: number
  data: Buffer
}

/** Where a log stands. Ids are 64-bit decimal strings. */
export interface WalEnd {
  memberId: string
  term: number
  vote: string
  /** The last entry that the member knows a majority to have, and the last that it has itself. */
  committed: number
  lastIndex: number
  lastTerm: number
  /** The indexes of the snapshots that it notes. */
  snapshots: number[]
  /** Where the next record goes in the last file, and the checksum that it continues. */
  offset: number
  checksum: number
}

export function emptyWal(): WalEnd {
  return {
    memberId: '0',
    term: 0,
    vote: '0',
    committed: 0,
    lastIndex: 0,
    lastTerm: 0,
    snapshots: [],
    offset: 0,
    checksum: 0,
  }
}

/** Reads one more file. Only the last may end in a record that a crash has torn, which etcd drops too. */
export function continueWal(before: WalEnd, file: Buffer, isLast: boolean): WalEnd {
  const end = { ...before, snapshots: [...before.snapshots], offset: 0 }
  while (end.offset + LENGTH_BYTES <= file.length) {
    const [length, padding] = [file.readUIntLE(end.offset, 6), file[end.offset + 7]! & 7]
    if (length === 0) break
    const [start, next] = [end.offset + LENGTH_BYTES, end.offset + LENGTH_BYTES + length + padding]
    const take = () => takeRecord(end, file.subarray(start, start + length))
    if (next > file.length || !orUndefined(take)) {
      if (isLast && isTorn(file, start, next)) break
      throw new DamagedData(`the record at byte ${end.offset} is unreadable`)
    }
    end.offset = next
  }
  if (end.offset === 0) throw new DamagedData('it holds no record')
  return end
}

/** False if its checksum is wrong. */
function takeRecord(end: WalEnd, bytes: Buffer): boolean {
  const record = decode(bytes)
  const [type, stated, data] = [numberAt(record, 1), numberAt(record, 2), bytesAt(record, 3)]
  // Each file begins with the checksum so far, and the files before the first have been deleted.
  const checksum = type === RECORD.checksum && end.checksum === 0 ? stated : crc32c(data, end.checksum)
  if (checksum !== stated || !Object.values(RECORD).includes(type)) return false
  const fields = decode(data)
  end.checksum = checksum
  if (type === RECORD.metadata) end.memberId = textAt(fields, 1)
  if (type === RECORD.entry) [end.lastTerm, end.lastIndex] = [numberAt(fields, 2), numberAt(fields, 3)]
  if (type === RECORD.state)
    [end.term, end.vote, end.committed] = [numberAt(fields, 1), textAt(fields, 2), numberAt(fields, 3)]
  if (type === RECORD.snapshot) {
    const [index, term] = [numberAt(fields, 1), numberAt(fields, 2)]
    end.snapshots.push(index)
    // A member that was far behind got this snapshot in place of entries.
    if (index > end.lastIndex) [end.lastTerm, end.lastIndex] = [term, index]
  }
  return true
}

/** A disk writes whole sectors, and the file was all zeros before. One that has grown may simply end. */
function isTorn(file: Buffer, start: number, end: number): boolean {
  if (end > file.length) return end - start < WAL_FILE_BYTES
  for (let at = start; at < end; at += SECTOR - (at % SECTOR))
    if (file.subarray(at, Math.min(end, at + SECTOR - (at % SECTOR))).every((byte) => byte === 0)) return true
  return false
}

export function writeRecords(records: WalRecord[], checksum = 0): Buffer {
  const frames = records.flatMap(({ type, data }) => {
    checksum = crc32c(data, checksum)
    const record = encode(type, checksum, data.length > 0 ? data : [])
    const [length, padding] = [Buffer.alloc(LENGTH_BYTES), -record.length & 7]
    length.writeUInt32LE(record.length)
    if (padding > 0) length[7] = 0x80 | padding
    return [length, record, Buffer.alloc(padding)]
  })
  return Buffer.concat(frames)
}

/** The record by which a member takes every entry that it has for committed, as an elected leader would. */
export function commitOfAll({ term, vote, lastIndex, checksum }: WalEnd): Buffer {
  return writeRecords([{ type: RECORD.state, data: encode(term, BigInt(vote), lastIndex) }], checksum)
}

export function crc32c(bytes: Buffer, before = 0): number {
  let crc = ~before
  for (let at = 0; at < bytes.length; at++) crc = CASTAGNOLI[(crc ^ bytes[at]!) & 255]! ^ (crc >>> 8)
  return ~crc >>> 0
}
