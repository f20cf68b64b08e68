import type { Readable, Writable } from 'node:stream'
import { isDict, type Dict } from '#lib/data.ts'
import { fromErrorData, NodemendError, toErrorData, type ErrorData } from '#lib/errors.ts'
import { encodeFrame, FRAME_LIMIT, frameDecoder } from './frames.ts'
import type { Notice } from './messages.ts'

type Methods = Record<string, [params: unknown, result: unknown]>

/** How much the other end may send without getting anywhere, or leave unread while it asks for more. */
const FLOOD_LIMIT = 2 * FRAME_LIMIT

export type Notify = (notice: Notice) => void

export type Handlers<M extends Methods> = {
  [Name in keyof M]: (params: M[Name][0], notify: Notify) => M[Name][1] | Promise<M[Name][1]>
}

interface Pending {
  resolve: (result: never) => void
  reject: (error: Error) => void
  notify?: Notify
}

/** One end of the channel. Either end may ask; requests carry ids and may overlap. */
export class Peer<Theirs extends Methods, Ours extends Methods> {
  /** Resolves, with the reason, when nothing more can be received. */
  readonly closed: Promise<NodemendError>
  /** When the other end was last heard from. */
  lastHeard = Date.now()

  readonly #output: Writable
  readonly #handlers: Handlers<Ours>
  readonly #pending = new Map<unknown, Pending>()
  readonly #answering = new Set<Promise<void>>()
  #reason: NodemendError | undefined
  #announceClose!: (reason: NodemendError) => void
  #nextId = 1
  #bytesOfNotices = 0

  constructor(input: Readable, output: Writable, handlers: Handlers<Ours>) {
    this.#output = output
    this.#handlers = handlers
    this.closed = new Promise((resolve) => (this.#announceClose = resolve))
    const decode = frameDecoder()
    input.on('data', (chunk: Buffer) => {
      if (this.#reason) return
      this.lastHeard = Date.now()
      try {
        this.#bytesOfNotices += chunk.length
        for (const frame of decode(chunk)) this.#receive(frame)
        if (Math.max(this.#bytesOfNotices, output.writableLength) > FLOOD_LIMIT) {
          throw new NodemendError('protocol', 'the other side floods the connection')
        }
      } catch (error) {
        this.close(fromErrorData({ ...toErrorData(error), code: 'protocol', stack: undefined }))
      }
    })
    const lost = () => this.close(new NodemendError('unreachable', 'the connection was lost'))
    for (const event of ['end', 'close', 'error']) input.on(event, lost)
    output.on('error', lost)
    input.resume()
  }

  get open(): boolean {
    return !this.#reason
  }

  request<Name extends keyof Theirs>(method: Name, params: Theirs[Name][0], notify?: Notify): Promise<Theirs[Name][1]> {
    return new Promise((resolve, reject) => {
      if (this.#reason) throw this.#reason
      const id = this.#nextId++
      this.#pending.set(id, { resolve, reject, notify })
      this.#send({ id, method, params })
    })
  }

  /** The answer to a request that has reached the other end by another way. */
  answerTo(id: string, notify?: Notify): Promise<unknown> {
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject, notify }))
  }

  /** Fails the requests that are still out. Those being answered run to their end. */
  close(reason: NodemendError): void {
    if (this.#reason) return
    this.#reason = reason
    for (const { reject } of this.#pending.values()) reject(reason)
    this.#pending.clear()
    this.#announceClose(reason)
  }

  async answered(): Promise<void> {
    await Promise.all(this.#answering)
  }

  #receive(frame: Dict): void {
    if (!isDict(frame.notice)) this.#bytesOfNotices = 0
    if (typeof frame.method === 'string') {
      const answer = this.#answer(frame.id, frame.method, frame.params).finally(() => this.#answering.delete(answer))
      this.#answering.add(answer)
      return
    }
    const pending = this.#pending.get(frame.re)
    // A command's last output may trail its result.
    if (isDict(frame.notice)) return pending?.notify?.(frame.notice as Notice)
    if (!pending) throw new NodemendError('protocol', 'an answer came to a request that was never made')
    if (isDict(frame.error)) pending.reject(fromErrorData(frame.error as unknown as ErrorData))
    else pending.resolve(frame.result as never)
    this.#pending.delete(frame.re)
  }

  async #answer(re: unknown, method: string, params: unknown): Promise<void> {
    try {
      if (this.#output.writableLength > FLOOD_LIMIT) throw new NodemendError('protocol', 'too much is unread')
      if (!Object.hasOwn(this.#handlers, method)) throw new NodemendError('protocol', `unknown request ${method}`)
      const result = this.#handlers[method]!(params, (notice) => this.#notify(re, notice))
      // An answer that is ready goes out at once, so that the check above sees it before the next is made.
      this.#send({ re, result: result instanceof Promise ? await result : result })
    } catch (error) {
      this.#send({ re, error: toErrorData(error) })
    }
  }

  /** Notices are only for show, so they are dropped rather than piled up behind a slow connection. */
  #notify(re: unknown, notice: Notice): void {
    if (this.#output.writableLength < 1024 * 1024) this.#send({ re, notice })
  }

  #send(frame: object): void {
    if (this.#reason) return
    const line = encodeFrame(frame)
    if (line.length > FRAME_LIMIT / 3 && Buffer.byteLength(line) > FRAME_LIMIT) {
      throw new NodemendError('task-failed', `the data is larger than the ${FRAME_LIMIT >> 20} MB of one message`, {
        hint: 'Handle it in a file on the host.',
      })
    }
    // A long string that waits in the queue reaches the heap's old space, which is cleared too seldom during a transfer.
    this.#output.write(line.length > 64 * 1024 ? Buffer.from(line) : line)
  }
}
