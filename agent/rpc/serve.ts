import type { Readable, Writable } from 'node:stream'
import type { AgentMethods, ControllerMethods } from '#protocol/messages.ts'
import { Peer, type Handlers } from '#protocol/peer.ts'
import { loadClusterAccess } from '../journal/handlers.ts'
import { abortRun } from './abort.ts'
import { openEnvironment, openHost } from './open-host.ts'
import { runAndReadAhead } from './read-ahead.ts'
import { Rollback } from './rollback.ts'
import { Session } from './session.ts'
import type { FindPlanner } from './task.ts'
import type { Controller } from './transfers.ts'

/** Answers one controller. `done` resolves when it is gone and the tasks in hand have ended. */
export function serve(
  input: Readable,
  output: Writable,
  place: { stateDir: string; root?: string },
  findPlanner: FindPlanner,
) {
  const request: Controller['request'] = (...args) => controller.request(...args)
  const session = new Session(openEnvironment(place.stateDir, place.root, { request }))
  const controller: Peer<ControllerMethods, AgentMethods> = new Peer(input, output, handlersFor(session, findPlanner))
  const done = controller.closed.then(async () => {
    session.leave()
    await controller.answered()
    await session.end()
  })
  return { controller, done }
}

function handlersFor(session: Session, findPlanner: FindPlanner): Handlers<AgentMethods> {
  return {
    ping: () => null,
    async info(_, notify) {
      const setting = { runId: '', user: session.agent.self.name, notify, signal: session.leaving }
      const host = await openHost(session.agent, setting)
      return { controlPlane: (await loadClusterAccess()).isControlPlane(host), live: host.live }
    },
    task: (request, notify) => runAndReadAhead(request, session, notify, findPlanner),
    stop: ({ cut }) => session.stop(cut),
    release: ({ run, block }, notify) => session.release(run, block, notify),
    async 'clear-handlers'({ run, handlers }, notify) {
      const { pending } = await session.lockedRun(run, notify)
      pending.drop('owed', handlers)
      return null
    },
    async finish({ run, brokenOff }, notify) {
      // A run that was refused the lock has nothing to close, and must not wait for it again.
      if (!session.isInvolvedIn(run)) return []
      const reports = await session.release(run, undefined, notify)
      const { journal } = await session.lockedRun(run, notify)
      if (!brokenOff) journal.finish()
      await session.end()
      return reports
    },
    abort: (request, notify) => abortRun(request, session, notify),
    'undo-plan': (request, notify) => new Rollback(request, session, notify).plan(request),
    'undo-step': (request, notify) => new Rollback(request, session, notify).undo(request.keys),
    'undo-settle': (request, notify) => new Rollback(request, session, notify).settle(request),
    'put-back': (request, notify) =>
      new Rollback({ ...request, target: request.run.id }, session, notify).putBack(request),
  }
}
