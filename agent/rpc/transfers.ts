// Moves content to and from the controller, with several pieces in flight so that latency does not bound the speed.
import { paced, PIECE, WINDOW, type Content, type Pieces } from '#lib/pieces.ts'
import type { AgentMethods, Body, ControllerMethods } from '#protocol/messages.ts'
import type { Peer } from '#protocol/peer.ts'

export type Controller = Pick<Peer<ControllerMethods, AgentMethods>, 'request'>

/** In base64 it fills sshd's own window. More would only wait in the controller's memory, and be freed late. */
const WINDOW_OF_LARGE = 2 * 2 ** 20

/** Nothing travels until the pieces are read. `throwIfStopped` is asked between them. */
export function streamBody(controller: Controller, { sha256, size }: Body, throwIfStopped: () => void): Content {
  const ahead = (size > WINDOW ? WINDOW_OF_LARGE : WINDOW) / PIECE
  async function* fetchPieces() {
    const asked: Promise<string>[] = []
    for (let offset = 0; offset < size || asked.length > 0;) {
      throwIfStopped()
      for (; offset < size && asked.length < ahead; offset += PIECE)
        asked.push(awaitedLater(controller.request('body', { sha256, offset })))
      yield Buffer.from(await asked.shift()!, 'base64')
    }
  }
  return { sha256, size, pieces: { [Symbol.asyncIterator]: fetchPieces } }
}

/** The last pieces are not waited for: they arrive before the step's reply, and the controller knows how they fared. */
export async function sendPieces(controller: Controller, step: string, pieces: Pieces, throwIfStopped: () => void) {
  const sent: { offset: number; answer: Promise<null> }[] = []
  let offset = 0
  const send = (piece: Buffer) => {
    const answer = awaitedLater(controller.request('piece', { step, offset, data: piece.toString('base64') }))
    sent.push({ offset, answer })
    offset += piece.length
  }
  for await (const piece of paced(pieces)) {
    for (let at = 0; at < piece.length; at += PIECE) {
      while (sent[0] && offset - sent[0].offset >= WINDOW) await sent.shift()!.answer
      throwIfStopped()
      send(piece.subarray(at, at + PIECE))
    }
  }
  if (offset === 0) send(Buffer.alloc(0))
}

/** A failure that nobody is waiting for yet must not end the process. */
function awaitedLater<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {})
  return promise
}
