import type { ClientHttp2Session, IncomingHttpHeaders } from 'node:http2'
import type { Duplex } from 'node:stream'
import { decode, type Message } from '#lib/protobuf.ts'

export const GRPC = { ok: '0', notFound: '5', unimplemented: '12' }

/** One call. `receive` gets each message of the answer. */
export type Exchange = (
  path: string,
  request: Buffer,
  receive: (message: Message) => void,
) => Promise<{ status: string; reason: string }>

const FRAME_HEADER = 5

/** Calls over one connection, which ends with the work or after that many seconds without a message. */
export async function withGrpc<T>(
  createConnection: () => Duplex,
  seconds: number,
  work: (exchange: Exchange) => Promise<T>,
): Promise<T> {
  const session = (await import('node:http2')).connect('http://localhost', { createConnection })
  let silence: NodeJS.Timeout | undefined
  const broken = new Promise<never>((_, reject) => {
    session.on('error', reject)
    silence = setTimeout(() => reject(new Error(`no answer in ${seconds} s`)), seconds * 1000)
  })
  const exchange: Exchange = (path, request, receive) =>
    call(session, path, request, (message) => {
      silence?.refresh()
      receive(message)
    })
  try {
    return await Promise.race([broken, work(exchange)])
  } finally {
    clearTimeout(silence)
    session.destroy()
  }
}

function call(session: ClientHttp2Session, ...[path, request, receive]: Parameters<Exchange>): ReturnType<Exchange> {
  return new Promise((resolve, reject) => {
    const stream = session.request({
      ':method': 'POST',
      ':path': path,
      'content-type': 'application/grpc',
      te: 'trailers',
    })
    const headers: IncomingHttpHeaders = {}
    const keep = (more: IncomingHttpHeaders) => Object.assign(headers, more)
    const split = frameSplitter((frame) => receive(decode(frame)))
    stream.on('response', keep).on('trailers', keep).on('error', reject)
    stream.on('data', (piece: Buffer) => {
      try {
        split(piece)
      } catch (error) {
        reject(error)
        stream.destroy()
      }
    })
    stream.on('close', () => {
      const reason = String(headers['grpc-message'] ?? 'the call was cut short')
      resolve({ status: String(headers['grpc-status']), reason })
    })
    const header = Buffer.alloc(FRAME_HEADER)
    header.writeUInt32BE(request.length, 1)
    stream.end(Buffer.concat([header, request]))
  })
}

function frameSplitter(receive: (frame: Buffer) => void): (piece: Buffer) => void {
  let unread = Buffer.alloc(0)
  return (piece) => {
    unread = Buffer.concat([unread, piece])
    while (unread.length >= FRAME_HEADER) {
      const end = FRAME_HEADER + unread.readUInt32BE(1)
      if (unread.length < end) return
      receive(unread.subarray(FRAME_HEADER, end))
      unread = unread.subarray(end)
    }
  }
}
