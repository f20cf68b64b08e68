import type { Readable, Writable } from 'node:stream'
import { sha256 } from '../protocol/data.ts'
import { NodemendError } from '../protocol/errors.ts'
import type { AgentMethods, Body, ControllerMethods } from '../protocol/messages.ts'
import { Peer, type Handlers } from '../protocol/peer.ts'
import { abortRun } from './abort.ts'
import { isControlPlane } from './cluster/static-pods.ts'
import { openMachine, openSite } from './host/machine.ts'
import { Overlay } from './host/overlay.ts'
import { planUndo, putBack, settleUndo, undoStep } from './rollback.ts'
import { Session } from './session.ts'
import { runTask } from './task.ts'

type Controller = Peer<ControllerMethods, AgentMethods>

/** Answers one controller. `done` resolves when it is gone and the tasks in hand have ended. */
export function serve(input: Readable, output: Writable, place: { stateDir: string; root?: string }) {
  const session = new Session(openSite(place.stateDir, place.root, (body) => fetchBody(controller, body)))
  const controller: Controller = new Peer(input, output, handlersFor(session))
  const done = controller.closed.then(async () => {
    session.leave()
    await controller.answered()
    await session.end()
  })
  return { controller, done }
}

function handlersFor(session: Session): Handlers<AgentMethods> {
  const overlays = new Map<string | undefined, Overlay>()
  const takeTurn = turns()
  return {
    ping: () => null,
    async info(_, notify) {
      const setting = { runId: '', user: session.site.self.name, notify, signal: session.leaving }
      const host = await openMachine(session.site, setting)
      return { controlPlane: isControlPlane(host), live: host.live }
    },
    task(request, notify) {
      if (request.mode !== 'check') return runTask(request, { session, notify, takeTurn })
      if (!overlays.has(request.overlay)) overlays.set(request.overlay, new Overlay())
      return runTask(request, { session, notify, takeTurn, overlay: overlays.get(request.overlay) })
    },
    stop({ cut }) {
      session.stop(cut)
      return [...session.uncuttable].map(({ summary }) => summary)
    },
    release: ({ run, block }, notify) => session.release(run, block, notify),
    async paid({ run, handlers }, notify) {
      const { pending } = await session.tenure(run, notify)
      pending.drop('owed', handlers)
      return null
    },
    async finish({ run, brokenOff }, notify) {
      // A run that was refused the lock has nothing to close, and must not wait for it again.
      if (!session.isInvolvedIn(run)) return []
      const reports = await session.release(run, undefined, notify)
      const { journal } = await session.tenure(run, notify)
      if (!brokenOff) journal.finish()
      await session.end()
      return reports
    },
    abort: (request, notify) => abortRun(request, session, notify),
    'undo-plan': (request, notify) => planUndo(request, session, notify),
    'undo-step': (request, notify) => undoStep(request, session, notify),
    'put-back': (request, notify) => putBack(request, session, notify),
    'undo-settle': (request, notify) => settleUndo(request, session, notify),
  }
}

/** Tasks that many hosts delegate to this one may edit one file, and none of their edits may be lost. */
function turns(): () => Promise<() => void> {
  let last = Promise.resolve()
  return async () => {
    const previous = last
    let end!: () => void
    last = new Promise((resolve) => (end = resolve))
    await previous
    return end
  }
}

async function fetchBody(controller: Controller, body: Body): Promise<Buffer> {
  const bytes = Buffer.alloc(body.size)
  for (let offset = 0; offset < body.size;) {
    const written = bytes.write(await controller.request('body', { sha256: body.sha256, offset }), offset, 'base64')
    if (written === 0) break
    offset += written
  }
  if (sha256(bytes) !== body.sha256) throw new NodemendError('protocol', 'a file was damaged on its way to the host')
  return bytes
}
