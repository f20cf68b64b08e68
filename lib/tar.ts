import { badArchive, type ArchiveEntry } from './archive.ts'
import type { ReadAt } from './pieces.ts'

export const BLOCK = 512
const TYPES: Record<string, ArchiveEntry['type']> = {
  '': 'file',
  0: 'file',
  7: 'file',
  1: 'hard',
  2: 'link',
  5: 'directory',
}

/** An entry whose content is still in the archive. */
export type TarMember = Omit<Required<ArchiveEntry>, 'content'> & { offset: number; size: number }

export function readTar(bytes: Buffer): ArchiveEntry[] {
  const read: ReadAt = (offset, length) => bytes.subarray(offset, offset + length)
  return listTar(bytes.length, read).map(({ offset, size, ...entry }) => ({ ...entry, content: read(offset, size) }))
}

/** Reads the ustar, GNU and pax formats. */
export function listTar(length: number, read: ReadAt): TarMember[] {
  const members: TarMember[] = []
  let extended = new Map<string, string>()
  if (length < BLOCK) throw badArchive('it is too short to be one')
  for (let at = 0; at < length;) {
    const header = read(at, BLOCK)
    if (header.every((byte) => byte === 0)) break
    checkHeader(header)
    const flag = textAt(header, 156, 1)
    const [offset, size] = [at + BLOCK, numberAt(header, 124, 12)]
    if (offset + size > length) throw badArchive('it is cut short')
    at = offset + Math.ceil(size / BLOCK) * BLOCK

    if (flag === 'x') readPaxRecords(read(offset, size), extended)
    else if (flag === 'L' || flag === 'K')
      extended.set(flag === 'L' ? 'path' : 'linkpath', textAt(read(offset, size), 0, size))
    else if (flag !== 'g' && flag !== 'V') {
      members.push({ ...entryOf(header, flag, extended), offset, size })
      extended = new Map()
    }
  }
  return members
}

function entryOf(header: Buffer, flag: string, extended: Map<string, string>): Omit<TarMember, 'offset' | 'size'> {
  const prefix = header.toString('latin1', 257, 263) === 'ustar\0' ? textAt(header, 345, 155) : ''
  const name = extended.get('path') ?? (prefix && `${prefix}/`) + textAt(header, 0, 100)
  const isSparse = [...extended.keys()].some((key) => key.startsWith('GNU.sparse'))
  const type = isSparse ? 'other' : (TYPES[flag] ?? 'other')
  return {
    name,
    type: type === 'file' && name.endsWith('/') ? 'directory' : type,
    mode: numberAt(header, 100, 8) & 0o7777,
    modified: Math.floor(Number(extended.get('mtime') ?? parseInt(textAt(header, 136, 12), 8))) || 0,
    owner: {
      uid: wholeNumber(Number(extended.get('uid') ?? numberAt(header, 108, 8))),
      gid: wholeNumber(Number(extended.get('gid') ?? numberAt(header, 116, 8))),
      user: extended.get('uname') ?? textAt(header, 265, 32),
      group: extended.get('gname') ?? textAt(header, 297, 32),
    },
    target: extended.get('linkpath') ?? textAt(header, 157, 100),
  }
}

/** The checksum counts its own field as spaces. */
function checkHeader(header: Buffer): void {
  const sum = header.reduce((total, byte, index) => total + (index >= 148 && index < 156 ? 32 : byte), 0)
  if (header.length < BLOCK || sum !== parseInt(textAt(header, 148, 8), 8)) {
    throw badArchive('it is damaged, or neither zip nor tar')
  }
}

/** Each is `LENGTH key=value\n`, and the length counts the bytes of the whole record. */
function readPaxRecords(content: Buffer, records: Map<string, string>): void {
  for (let at = 0; at < content.length;) {
    const length = parseInt(content.toString('latin1', at, at + 12), 10)
    const record = /^\d+ ([^=]+)=(.*)\n$/s.exec(content.toString('utf8', at, at + length))
    if (!record) throw badArchive('an extended header is damaged')
    records.set(record[1]!, record[2]!)
    at += length
  }
}

function textAt(bytes: Buffer, start: number, length: number): string {
  return bytes.toString('utf8', start, start + length).split('\0', 1)[0]!
}

/** Octal digits, or after a first byte of 0x80 a binary number. */
function numberAt(header: Buffer, start: number, length: number): number {
  if (header[start] === 0x80) return header.readUIntBE(start + length - 6, 6)
  return wholeNumber(parseInt(textAt(header, start, length).trim() || '0', 8))
}

function wholeNumber(value: number): number {
  if (Number.isSafeInteger(value) && value >= 0) return value
  throw badArchive('a header is damaged')
}
