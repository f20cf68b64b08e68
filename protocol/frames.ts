import { isDict, type Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'

/** Bounds what a broken or hostile peer can make the other side hold. */
export const FRAME_LIMIT = 64 * 1024 * 1024

const NEWLINE = 0x0a
const NOTHING = Buffer.alloc(0)

/** A frame is one line of JSON. */
export function encodeFrame(frame: object): string {
  return `${JSON.stringify(frame)}\n`
}

/** Gives a function that takes the stream piece by piece and returns the frames that each piece completes. */
export function frameDecoder(limit = FRAME_LIMIT): (chunk: Buffer) => Dict[] {
  // One buffer that doubles: a list of pieces would cost many times the limit if they came byte by byte.
  let held = NOTHING
  let size = 0
  const hold = (piece: Buffer) => {
    const needed = size + piece.length
    if (needed > limit) throw new NodemendError('protocol', `a message is longer than ${limit} bytes`)
    if (needed > held.length) held = Buffer.concat([held], Math.min(Math.max(needed, held.length * 2), limit))
    size += piece.copy(held, size)
  }
  return (chunk) => {
    const frames: Dict[] = []
    let start = 0
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      hold(chunk.subarray(start, end))
      frames.push(parseFrame(held.toString('utf8', 0, size)))
      held = NOTHING
      size = 0
      start = end + 1
    }
    if (start < chunk.length) hold(chunk.subarray(start))
    return frames
  }
}

function parseFrame(line: string): Dict {
  try {
    const frame: unknown = JSON.parse(line)
    if (isDict(frame)) return frame
  } catch {
    // Reported below, like any other line that is no message.
  }
  throw new NodemendError('protocol', `not a message: ${JSON.stringify(line.slice(0, 80))}`, {
    hint: 'Look for a background job in the login files of that host that writes to the session.',
  })
}
