import type { ClientHttp2Session, IncomingHttpHeaders } from 'node:http2'
import type { Duplex } from 'node:stream'
import { decode, type Message } from '#lib/protobuf.ts'

export const GRPC = { ok: '0', notFound: '5', unimplemented: '12' }

/** One call. `receive` gets each message of the answer. */
export type Exchange = (
  path: string,
  request: Buffer,
  receive: (message: Message) => void,
  metadata?: Record<string, string>,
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
  const exchange: Exchange = (path, request, receive, metadata) => {
    const take = (message: Message) => {
      silence?.refresh()
      receive(message)
    }
    return call(session, path, request, take, metadata)
  }
  try {
    return await Promise.race([broken, work(exchange)])
  } finally {
    clearTimeout(silence)
    session.destroy()
  }
}

/** The messages of one call's answer. The server sends them only as fast as they are taken. */
export async function* streamGrpc(
  createConnection: () => Duplex,
  seconds: number,
  path: string,
  request: Buffer,
): AsyncGenerator<Message> {
  const session = (await import('node:http2')).connect('http://localhost', { createConnection })
  const { stream, outcome } = startCall(session, path, request)
  session.on('error', (error: Error) => stream.destroy(error))
  const awaitAnswer = () => setTimeout(() => stream.destroy(new Error(`no answer in ${seconds} s`)), seconds * 1000)
  const split = frameSplitter()
  let silence = awaitAnswer()
  try {
    for await (const piece of stream as AsyncIterable<Buffer>) {
      // A slow reader is not a silent server.
      clearTimeout(silence)
      yield* split(piece)
      silence = awaitAnswer()
    }
    if (outcome().status !== GRPC.ok) throw new Error(outcome().reason)
  } finally {
    clearTimeout(silence)
    session.destroy()
  }
}

function call(
  session: ClientHttp2Session,
  ...[path, request, receive, metadata]: Parameters<Exchange>
): ReturnType<Exchange> {
  return new Promise((resolve, reject) => {
    const { stream, outcome } = startCall(session, path, request, metadata)
    const split = frameSplitter()
    stream.on('error', reject).on('close', () => resolve(outcome()))
    stream.on('data', (piece: Buffer) => {
      try {
        for (const message of split(piece)) receive(message)
      } catch (error) {
        reject(error)
        stream.destroy()
      }
    })
  })
}

function startCall(session: ClientHttp2Session, path: string, request: Buffer, metadata = {}) {
  const stream = session.request({
    ':method': 'POST',
    ':path': path,
    'content-type': 'application/grpc',
    te: 'trailers',
    ...metadata,
  })
  const headers: IncomingHttpHeaders = {}
  const keep = (more: IncomingHttpHeaders) => Object.assign(headers, more)
  stream.on('response', keep).on('trailers', keep)
  const header = Buffer.alloc(FRAME_HEADER)
  header.writeUInt32BE(request.length, 1)
  stream.end(Buffer.concat([header, request]))
  const outcome = () => ({
    status: String(headers['grpc-status']),
    reason: String(headers['grpc-message'] ?? 'the call was cut short'),
  })
  return { stream, outcome }
}

/** Gives the messages that a piece completes. */
function frameSplitter(): (piece: Buffer) => Generator<Message> {
  let unread: Buffer = Buffer.alloc(0)
  return function* (piece) {
    unread = unread.length > 0 ? Buffer.concat([unread, piece]) : piece
    while (unread.length >= FRAME_HEADER) {
      const end = FRAME_HEADER + unread.readUInt32BE(1)
      if (unread.length < end) return
      yield decode(unread.subarray(FRAME_HEADER, end))
      unread = unread.subarray(end)
    }
  }
}
