// Writes GNU's tar format, which has no limit on names, sizes or owners.
import { BLOCK } from './tar.ts'

export interface TarHeader {
  name: string
  type: 'file' | 'directory' | 'link'
  mode: number
  uid: number
  gid: number
  size: number
  /** Seconds since 1970. */
  modified: number
  target?: string
}

export const TAR_END = Buffer.alloc(2 * BLOCK)

const FLAGS = { file: '0', link: '2', directory: '5' }
const NAME_BYTES = 100

/** The content follows it, and then `tarPadding`. */
export function tarHeader(header: TarHeader): Buffer {
  const { name, target = '', type } = header
  return Buffer.concat([...longText('L', name), ...longText('K', target), block(FLAGS[type], header)])
}

export function tarPadding(size: number): Buffer {
  return Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK)
}

export function tarEntry(header: Omit<TarHeader, 'size'>, content: Buffer = Buffer.alloc(0)): Buffer {
  return Buffer.concat([tarHeader({ ...header, size: content.length }), content, tarPadding(content.length)])
}

function longText(flag: string, text: string): Buffer[] {
  const content = Buffer.from(`${text}\0`)
  if (content.length <= NAME_BYTES) return []
  const header = { name: '././@LongLink', mode: 0, uid: 0, gid: 0, size: content.length, modified: 0 }
  return [block(flag, header), content, tarPadding(content.length)]
}

function block(flag: string, { name, mode, uid, gid, size, modified, target = '' }: Omit<TarHeader, 'type'>): Buffer {
  const bytes = Buffer.alloc(BLOCK)
  const writeNumber = (value: number, start: number, length: number) => {
    if (value < 8 ** (length - 1)) return void bytes.write(value.toString(8).padStart(length - 1, '0'), start)
    bytes[start] = 0x80
    bytes.writeUIntBE(value, start + length - 6, 6)
  }
  bytes.write(name, 0, NAME_BYTES)
  writeNumber(mode, 100, 8)
  writeNumber(uid, 108, 8)
  writeNumber(gid, 116, 8)
  writeNumber(size, 124, 12)
  writeNumber(modified, 136, 12)
  bytes.write(flag, 156)
  bytes.write(target, 157, NAME_BYTES)
  bytes.write('ustar  ', 257)
  // The checksum counts its own field as spaces.
  bytes.fill(' ', 148, 156)
  const sum = bytes.reduce((total, byte) => total + byte, 0)
  bytes.write(`${sum.toString(8).padStart(6, '0')}\0`, 148)
  return bytes
}
