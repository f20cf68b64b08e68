// As much of the D-Bus wire format as it takes to read properties that are strings.

const LITTLE_ENDIAN = 'l'.charCodeAt(0)
const [CALL, RETURN, SIGNAL] = [1, 2, 4]
const FIXED_HEADER = 16
const VARIANT_OF_STRING = Buffer.from('\x01s\0\0')

export function encodeGet(serial: number, path: string, owner: string, property: string): Buffer {
  const field = (code: number, type: string, value: Buffer) =>
    Buffer.concat([Buffer.from(`${String.fromCharCode(code, 1)}${type}\0`), value])
  const fields = aligned(8, [
    field(1, 'o', string(path)),
    field(2, 's', string('org.freedesktop.DBus.Properties')),
    field(3, 's', string('Get')),
    field(8, 'g', Buffer.from('\x02ss\0')),
  ])
  const body = aligned(4, [string(owner), string(property)])
  const start = Buffer.from([LITTLE_ENDIAN, CALL, 0, 1])
  return aligned(8, [Buffer.concat([start, uint(body.length), uint(serial), uint(fields.length), fields]), body])
}

/** The answers that have arrived whole, in order, without the signals among them. Throws at one that is no string. */
export function decodeAnswers(bytes: Buffer): string[] {
  const answers: string[] = []
  for (let rest = bytes; rest.length >= FIXED_HEADER;) {
    if (rest[0] !== LITTLE_ENDIAN) throw new Error('the byte order is another')
    const bodyAt = roundUp(FIXED_HEADER + rest.readUInt32LE(12), 8)
    const end = bodyAt + rest.readUInt32LE(4)
    if (rest.length < end) break
    const [type, body] = [rest[1], rest.subarray(bodyAt, end)]
    rest = rest.subarray(end)
    if (type === SIGNAL) continue
    if (type !== RETURN || !body.subarray(0, 4).equals(VARIANT_OF_STRING)) throw new Error('the answer is no string')
    answers.push(body.toString('utf8', 8, body.length - 1))
  }
  return answers
}

/** One element of an object's path. */
export function escapeLabel(text: string): string {
  return text.replace(/^\d|[^a-z\d]/gi, (character) => `_${Buffer.from(character).toString('hex')}`)
}

function string(text: string): Buffer {
  return Buffer.concat([uint(Buffer.byteLength(text)), Buffer.from(`${text}\0`)])
}

function uint(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32LE(value)
  return bytes
}

/** Each part starts at a multiple of the size. */
function aligned(size: number, parts: Buffer[]): Buffer {
  return parts.reduce((whole, part) => Buffer.concat([Buffer.concat([whole], roundUp(whole.length, size)), part]))
}

function roundUp(length: number, size: number): number {
  return Math.ceil(length / size) * size
}
