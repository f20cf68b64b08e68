// Public keys in the packets of RFC 9580. No signature is verified here: that is for apt and rpm, which use the keys.
import { createHash } from 'node:crypto'
import { orUndefined } from '#lib/data.ts'

const TAG = { signature: 2, key: 6, trust: 12, user: 13, subkey: 14, photo: 17 }
const SUBPACKET = { created: 2, lifetime: 9, issuer: 16, issuerFingerprint: 33 }
const ARMORED = /-----BEGIN PGP PUBLIC KEY BLOCK-----(.*?)-----END PGP PUBLIC KEY BLOCK-----/gs

interface Packet {
  tag: number
  body: Buffer
}

/** The primary key, a user id or a subkey. */
interface Part extends Packet {
  signatures: Buffer[]
}

/** The first part is the primary key. */
export type Key = Part[]

export interface KeyName {
  fingerprint: string
  /** 16 digits. */
  id: string
  expired: boolean
}

export function isArmored(bytes: Buffer): boolean {
  return bytes.includes('-----BEGIN PGP PUBLIC KEY BLOCK-----')
}

/** Of binary or armored data. None if it is anything else, or damaged. */
export function readKeys(bytes: Buffer): Key[] {
  const keys: Key[] = []
  for (const { tag, body } of orUndefined(() => [...packetsOf(isArmored(bytes) ? dearmor(bytes) : bytes)]) ?? []) {
    if (tag === TAG.key) keys.push([])
    if (tag === TAG.signature) keys.at(-1)?.at(-1)?.signatures.push(body)
    else if (tag !== TAG.trust) keys.at(-1)?.push({ tag, body, signatures: [] })
  }
  return keys
}

/** The bytes of each key in a sound binary keyring. */
export function splitKeyring(bytes: Buffer): Buffer[] {
  const starts = [...packetsOf(bytes)].flatMap(({ tag, offset }) => (tag === TAG.key ? offset : []))
  return starts.map((start, index) => bytes.subarray(start, starts[index + 1]))
}

export function nameOf(key: Key): KeyName {
  return namesOf(key)[0]!
}

/** Of the primary key, and then of each subkey. */
export function namesOf(key: Key): KeyName[] {
  const owner = identify(key[0]!).id
  const hasExpired = ({ body }: Part, parts: Part[]) => {
    const own = parts.flatMap(({ signatures }) => signatures.map(readSignature)).filter(({ by }) => by === owner)
    const lifetime = own.sort((a, b) => a.created - b.created).at(-1)?.lifetime
    return Boolean(lifetime && (body.readUInt32BE(1) + lifetime) * 1000 < Date.now())
  }
  const isOver = hasExpired(
    key[0]!,
    key.filter(({ tag }) => tag !== TAG.subkey),
  )
  return key
    .filter(({ tag }) => tag === TAG.key || tag === TAG.subkey)
    .map((part) => ({ ...identify(part), expired: isOver || (part.tag === TAG.subkey && hasExpired(part, [part])) }))
}

/** Two copies of one key, with all that either has. */
export function mergeKey(old: Key, fresh: Key): Key {
  const merged = old.map((part) => ({ ...part, signatures: [...part.signatures] }))
  for (const part of fresh) {
    const known = merged.find(({ body }) => body.equals(part.body))
    if (!known) merged.push(part)
    else known.signatures.push(...part.signatures.filter((one) => !known.signatures.some((other) => other.equals(one))))
  }
  return merged.sort((a, b) => Number(a.tag === TAG.subkey) - Number(b.tag === TAG.subkey))
}

/** As `gpg --export` writes them. */
export function exportKeys(keys: Key[]): Buffer {
  const packets = ({ tag, body, signatures }: Part) => [
    frame(tag, body),
    ...signatures.map((one) => frame(TAG.signature, one)),
  ]
  return Buffer.concat(keys.flat().flatMap(packets))
}

/** As `gpg --import` leaves them in a keyring: most packets are followed by a note of gpg's own. */
export function storeKeys(keys: Key[]): Buffer {
  const note = (hex: string) => frame(TAG.trust, Buffer.from(hex, 'hex'))
  const packets = keys.flatMap((key) =>
    key.flatMap(({ tag, body, signatures }) => [
      frame(tag, body),
      ...(tag === TAG.subkey ? [] : [note(`0000677067${tag === TAG.key ? '01' : '02'}000000000000`)]),
      ...signatures.flatMap((signature) => [
        frame(TAG.signature, signature),
        note(`00${readSignature(signature).by === identify(key[0]!).id ? '03' : '00'}67706700`),
      ]),
    ]),
  )
  return Buffer.concat(packets)
}

export function armorKeys(keys: Key[]): string {
  const bytes = exportKeys(keys)
  let crc = 0xb704ce
  for (const byte of bytes) {
    crc ^= byte << 16
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x800000 ? 0x1864cfb : 0)
  }
  const lines = [...(bytes.toString('base64').match(/.{1,64}/g) ?? []), `=${bigEndian(crc, 3).toString('base64')}`]
  return `-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n${lines.join('\n')}\n-----END PGP PUBLIC KEY BLOCK-----\n`
}

/** Headers have a colon, and the checksum starts with `=`. */
function dearmor(bytes: Buffer): Buffer {
  const blocks = [...bytes.toString('latin1').matchAll(ARMORED)]
  return Buffer.concat(blocks.map(([, block]) => Buffer.from(block!.replace(/^(?:.*:.*|\s*=.*)$/gm, ''), 'base64')))
}

function* packetsOf(bytes: Buffer): Generator<Packet & { offset: number }> {
  for (let at = 0; at < bytes.length;) {
    const [offset, first] = [at, bytes[at]!]
    const isOld = (first & 0x40) === 0
    const width = 1 << (first & 3)
    const [length, start] = isOld ? [bytes.readUIntBE(at + 1, width), at + 1 + width] : readLength(bytes, at + 1)
    at = start + length
    const tag = isOld ? (first >> 2) & 15 : first & 63
    const isCut = at > bytes.length || (length < 6 && (tag === TAG.key || tag === TAG.subkey))
    if (first < 0x80 || isCut || !Object.values(TAG).includes(tag)) throw new RangeError('not a public key')
    yield { tag, body: bytes.subarray(start, at), offset }
  }
}

function readLength(bytes: Buffer, at: number): [length: number, start: number] {
  const first = bytes.readUInt8(at)
  if (first < 192) return [first, at + 1]
  return first === 255 ? [bytes.readUInt32BE(at + 1), at + 5] : [bytes.readUInt16BE(at) - 0xc000 + 192, at + 2]
}

/** gpg uses the old form of header wherever the tag fits into it. */
function frame(tag: number, body: Buffer): Buffer {
  if (tag > 15) return Buffer.concat([Buffer.of(0xc0 | tag, 255), bigEndian(body.length, 4), body])
  const form = body.length < 256 ? 0 : body.length < 65536 ? 1 : 2
  return Buffer.concat([Buffer.of(0x80 | (tag << 2) | form), bigEndian(body.length, 1 << form), body])
}

function bigEndian(value: number, width: number): Buffer {
  const bytes = Buffer.alloc(width)
  bytes.writeUIntBE(value, 0, width)
  return bytes
}

function identify({ body }: Packet): Omit<KeyName, 'expired'> {
  const isOld = body[0]! <= 4
  const head = [Buffer.of(isOld ? 0x99 : 0x95 + body[0]!), bigEndian(body.length, isOld ? 2 : 4)]
  const fingerprint = createHash(isOld ? 'sha1' : 'sha256')
    .update(Buffer.concat([...head, body]))
    .digest('hex')
    .toUpperCase()
  return { fingerprint, id: idOf(fingerprint) }
}

function idOf(fingerprint: string): string {
  return fingerprint.length > 40 ? fingerprint.slice(0, 16) : fingerprint.slice(-16)
}

/** Nothing is known of one that is damaged, or older than version 4. */
function readSignature(body: Buffer): { by?: string; created: number; lifetime?: number } {
  const read = () => {
    const fields = new Map<number, Buffer>()
    const width = body[0] === 6 ? 4 : 2
    for (let area = 0, at = 4; area < 2 && body[0]! >= 4; area++) {
      const end = at + width + body.readUIntBE(at, width)
      for (at += width; at < end;) {
        const [length, start] = readLength(body, at)
        at = start + length
        fields.set(body[start]! & 0x7f, body.subarray(start + 1, at))
      }
    }
    const issuer = fields.get(SUBPACKET.issuer) ?? fields.get(SUBPACKET.issuerFingerprint)?.subarray(1)
    return {
      by: issuer && idOf(issuer.toString('hex').toUpperCase()),
      created: fields.get(SUBPACKET.created)?.readUInt32BE() ?? 0,
      lifetime: fields.get(SUBPACKET.lifetime)?.readUInt32BE(),
    }
  }
  return orUndefined(read) ?? { created: 0 }
}
