// As much of the protobuf wire format as the container runtime interface and etcd's snapshots need.

/** The values of each field number. Times in nanoseconds lose their last digits as numbers, which does no harm. */
export type Message = Map<number, (number | Buffer)[]>

const VARINT = 0
const BYTES = 2
const FIXED_SIZES: Record<number, number> = { 1: 8, 5: 4 }

/** The values become fields 1, 2 and so on. */
export function encode(...values: (string | number | Buffer)[]): Buffer {
  return Buffer.concat(
    values.flatMap((value, index) => {
      const tag = (index + 1) * 8
      if (typeof value === 'number') return [varint(tag + VARINT), varint(value)]
      const bytes = Buffer.from(value)
      return [varint(tag + BYTES), varint(bytes.length), bytes]
    }),
  )
}

function varint(value: number): Buffer {
  const bytes: number[] = []
  for (; value > 127; value = Math.floor(value / 128)) bytes.push((value % 128) + 128)
  return Buffer.from([...bytes, value])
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
  const readBytes = (size: number) => bytes.subarray(offset, (offset += size))
  while (offset < bytes.length) {
    const tag = readVarint()
    const value = tag % 8 === VARINT ? readVarint() : readBytes(FIXED_SIZES[tag % 8] ?? readVarint())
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
