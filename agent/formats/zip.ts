import { gzipSync, inflateRawSync } from 'node:zlib'
import { badArchive, LARGEST_UNPACKED, tooLarge, type ArchiveEntry } from '#lib/archive.ts'
import { NodemendError } from '#lib/errors.ts'

const END_OF_DIRECTORY = Buffer.from('PK\x05\x06', 'latin1')
const DIRECTORY_RECORD = 0x02014b50
const MADE_ON_UNIX = 3
const [STORED, DEFLATED] = [0, 8]

export function isZip(bytes: Buffer): boolean {
  return ['PK\x03\x04', 'PK\x05\x06'].includes(bytes.toString('latin1', 0, 4))
}

export function readZip(bytes: Buffer): ArchiveEntry[] {
  try {
    const records = readDirectory(bytes)
    if (records.reduce((total, record) => total + record.readUInt32LE(24), 0) > LARGEST_UNPACKED) throw tooLarge()
    return records.map((record) => entryOf(record, bytes))
  } catch (error) {
    // An offset that points outside the file, or data that does not inflate.
    throw error instanceof NodemendError ? error : badArchive('it is damaged')
  }
}

function readDirectory(bytes: Buffer): Buffer[] {
  const end = bytes.lastIndexOf(END_OF_DIRECTORY)
  if (end < 0) throw badArchive('it is cut short')
  const count = bytes.readUInt16LE(end + 10)
  let at = bytes.readUInt32LE(end + 16)
  if (count === 0xffff || at === 0xffffffff) throw badArchive('the zip64 format is not supported')
  return Array.from({ length: count }, () => {
    const record = bytes.subarray(at)
    if (record.readUInt32LE(0) !== DIRECTORY_RECORD) throw badArchive('its directory is damaged')
    at += 46 + record.readUInt16LE(28) + record.readUInt16LE(30) + record.readUInt16LE(32)
    return record
  })
}

function entryOf(record: Buffer, bytes: Buffer): ArchiveEntry {
  const isUnix = record[5] === MADE_ON_UNIX
  const spelled = record.toString('utf8', 46, 46 + record.readUInt16LE(28))
  const name = isUnix ? spelled : spelled.replaceAll('\\', '/')
  const unixMode = isUnix ? record.readUInt16LE(40) : 0
  const content = contentOf(name, record, bytes)
  const entry = { name, content, modified: timeOf(record) }
  if ((unixMode & 0o170000) === 0o120000) return { ...entry, type: 'link', target: content.toString() }
  const type = name.endsWith('/') ? 'directory' : 'file'
  return { ...entry, type, mode: unixMode ? unixMode & 0o777 : undefined, target: '' }
}

/** A local time, in the bit fields of MS-DOS. */
function timeOf(record: Buffer): number {
  const [time, date] = [record.readUInt16LE(12), record.readUInt16LE(14)]
  const day = [1980 + (date >> 9), ((date >> 5) & 15) - 1, date & 31] as const
  return new Date(...day, time >> 11, (time >> 5) & 63, (time & 31) * 2).getTime() / 1000
}

function contentOf(name: string, record: Buffer, bytes: Buffer): Buffer {
  const method = record.readUInt16LE(10)
  if (record.readUInt16LE(8) & 1) throw badArchive(`${name} is encrypted`)
  if (method !== STORED && method !== DEFLATED) throw badArchive(`${name} is packed with another method than deflate`)
  const header = record.readUInt32LE(42)
  const start = header + 30 + bytes.readUInt16LE(header + 26) + bytes.readUInt16LE(header + 28)
  const packed = bytes.subarray(start, start + record.readUInt32LE(20))
  const content = method === STORED ? packed : inflateRawSync(packed, { maxOutputLength: record.readUInt32LE(24) || 1 })
  if (crc32(content) !== record.readUInt32LE(16)) throw badArchive(`${name} fails its checksum`)
  return content
}

/** zlib.crc32 came only with Node 20.15, and a gzip stream ends in the same checksum. */
function crc32(content: Buffer): number {
  return gzipSync(content, { level: 0 }).subarray(-8).readUInt32LE()
}
