import { isUtf8 } from 'node:buffer'

// A byte that is not UTF-8 is carried as a lone surrogate, so that an edit leaves a Latin-1 comment as it was.

const CARRIER = 0xdc00
const CARRIED_BYTE = /([\udc80-\udcff])/u

export function decodeText(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString()
  let text = ''
  for (let at = 0; at < bytes.length;) {
    const length = [1, 2, 3, 4].find((candidate) => isUtf8(bytes.subarray(at, at + candidate)))
    text += length ? bytes.toString('utf8', at, at + length) : String.fromCharCode(CARRIER + bytes[at]!)
    at += length ?? 1
  }
  return text
}

export function encodeText(text: string): Buffer {
  const parts = text.split(CARRIED_BYTE)
  return Buffer.concat(
    parts.map((part, index) => Buffer.from(index % 2 ? [part.charCodeAt(0) - CARRIER] : Buffer.from(part))),
  )
}
