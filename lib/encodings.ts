// Python's text encodings: those of Unicode, and those that give each character one byte.
import { orUndefined } from './data.ts'
import { failure } from './errors.ts'

interface Encoding {
  decode: (bytes: Buffer) => string
  encode: (text: string) => Buffer
}

const MARK = '\uFEFF'
const UTF8: Encoding = { decode: (bytes) => bytes.toString(), encode: (text) => Buffer.from(text) }
const LITTLE: Encoding = {
  decode: (bytes) => bytes.toString('utf16le'),
  encode: (text) => Buffer.from(text, 'utf16le'),
}
const BIG: Encoding = {
  decode: (bytes) => LITTLE.decode(Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16()),
  encode: (text) => LITTLE.encode(text).swap16(),
}
const BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte))

export function findEncoding(name: string): Encoding | undefined {
  const plain = name.toLowerCase().replace(/[-_ ]/g, '')
  if (plain === 'utf8') return UTF8
  if (plain === 'utf8sig') return marked(UTF8)
  if (plain === 'utf16') return marked(LITTLE)
  if (plain === 'utf16le') return LITTLE
  if (plain === 'utf16be') return BIG
  if (/^(?:us)?ascii$/.test(plain)) return oneByteEach(name, BYTES.toString('latin1', 0, 128))
  if (/^(?:latin1?|iso88591)$/.test(plain)) return oneByteEach(name, BYTES.toString('latin1'))
  const [, page] = /^(?:cp|windows)(125\d)$/.exec(plain) ?? []
  const [, part] = /^iso8859([2-8]|1[03-6])$/.exec(plain) ?? []
  const label = page ? `windows-${page}` : part ? `iso-8859-${part}` : /^koi8[ru]$/.test(plain) && `koi8-${plain[4]}`
  // Without `stream`, some versions of Node take windows-1252 for Latin-1.
  const characters = label && orUndefined(() => new TextDecoder(label).decode(BYTES, { stream: true }))
  return characters ? oneByteEach(name, characters) : undefined
}

export function encodeAs(name: string, text: string): Buffer {
  return findEncoding(name)!.encode(text)
}

export function decodeAs(name: string, bytes: Buffer): string {
  return findEncoding(name)!.decode(bytes)
}

/** With a byte order mark. */
function marked(usual: Encoding): Encoding {
  const encodingOf = (bytes: Buffer) => (usual === LITTLE && bytes[0] === 0xfe && bytes[1] === 0xff ? BIG : usual)
  return {
    decode: (bytes) =>
      encodingOf(bytes)
        .decode(bytes)
        .replace(/^\uFEFF/, ''),
    encode: (text) => usual.encode(MARK + text),
  }
}

function oneByteEach(name: string, characters: string): Encoding {
  const byteOf = (character: string) => {
    if (character !== '\uFFFD' && characters.includes(character)) return characters.indexOf(character)
    throw failure(`The text has a character that ${name} does not have.`, 'Use another encoding, such as utf-8.')
  }
  return {
    decode: (bytes) => Array.from(bytes, (byte) => characters[byte] ?? '\uFFFD').join(''),
    encode: (text) => Buffer.from(Array.from(text, byteOf)),
  }
}
