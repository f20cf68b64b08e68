// As much of the protobuf wire format as the container runtime interface and etcd need.

/** The values of each field number. A number that is too large to be exact, such as an id of etcd, is a bigint. */
export type Message = Map<number, (number | bigint | Buffer)[]>

type Value = string | number | bigint | Buffer

const VARINT = 0
const BYTES = 2
const FIXED_SIZES: Record<number, number> = { 1: 8, 5: 4 }

/** The values become fields 1, 2 and so on. A list repeats its field, so an empty one leaves it out. */
export function encode(...fields: (Value | Value[])[]): Buffer {
  return Buffer.concat(
    fields.flatMap((field, index) =>
      (Array.isArray(field) ? field : [field]).flatMap((value) => {
        const tag = (index + 1) * 8
        if (typeof value === 'number' || typeof value === 'bigint') return [varint(tag + VARINT), varint(value)]
        const bytes = Buffer.from(value)
        return [varint(tag + BYTES), varint(bytes.length), bytes]
      }),
    ),
  )
}

function varint(value: number | bigint): Buffer {
  const bytes: number[] = []
  let left = BigInt(value)
  for (; left > 127n; left >>= 7n) bytes.push(Number(left & 127n) + 128)
  return Buffer.from([...bytes, Number(left)])
}

export function decode(bytes: Buffer): Message {
  const message: Message = new Map()
  let offset = 0
  const readVarint = () => {
    let value = 0
    for (let scale = 1; ; scale *= 128) {
      const byte = bytes.readUInt8(offset++)
      value += (byte & 127) * scale
      if (byte < 128) return value
    }
  }
  const readNumber = () => {
    const [start, value] = [offset, readVarint()]
    if (Number.isSafeInteger(value)) return value
    return [...bytes.subarray(start, offset)].reduceRight((sum, byte) => (sum << 7n) + BigInt(byte & 127), 0n)
  }
  const readBytes = (size: number) => bytes.subarray(offset, (offset += size))
  while (offset < bytes.length) {
    const tag = readVarint()
    const value = tag % 8 === VARINT ? readNumber() : readBytes(FIXED_SIZES[tag % 8] ?? readVarint())
    const values = message.get(tag >> 3)
    if (values) values.push(value)
    else message.set(tag >> 3, [value])
  }
  return message
}

export function numberAt(message: Message, field: number): number {
  return Number(message.get(field)?.[0] ?? 0)
}

export function textAt(message: Message, field: number): string {
  return message.get(field)?.[0]?.toString() ?? ''
}

export function bytesAt(message: Message, field: number): Buffer {
  return (message.get(field)?.[0] as Buffer | undefined) ?? Buffer.alloc(0)
}

export function messageAt(message: Message, field: number): Message {
  return messagesAt(message, field)[0] ?? new Map()
}

export function messagesAt(message: Message, field: number): Message[] {
  return (message.get(field) ?? []).map((bytes) => decode(bytes as Buffer))
}

export function mapAt(message: Message, field: number): Record<string, string> {
  return Object.fromEntries(messagesAt(message, field).map((entry) => [textAt(entry, 1), textAt(entry, 2)]))
}
