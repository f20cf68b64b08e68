// Plans the steps that the controller expects to ask for next. Nothing here writes to the host.
import { within } from '#lib/stopping.ts'
import type { TaskReply, TaskRequest } from '#protocol/messages.ts'
import type { Notify } from '#protocol/peer.ts'
import { Overlay } from '../os/overlay.ts'
import type { Session } from './session.ts'
import { replyWithoutActing, runTask, type FindPlanner } from './task.ts'

/** The step that was asked for waits this long at most, and the controller holds this much for each host. */
const MOST_SECONDS = 2
const MOST_CHARACTERS = 256 * 1024

export async function runAndReadAhead(
  request: TaskRequest,
  session: Session,
  notify: Notify,
  findPlanner: FindPlanner,
): Promise<TaskReply> {
  if (request.adopt) session.adoptDraft(request.adopt)
  const reply = await runTask(request, session, notify, findPlanner)
  if (!request.ahead || !mayGoOn(request, reply)) return reply
  const endTurn = await session.takeTurn()
  return { ...reply, ahead: await readAhead(request.ahead, session, findPlanner).finally(endTurn) }
}

async function readAhead(requests: TaskRequest[], session: Session, findPlanner: FindPlanner): Promise<TaskReply[]> {
  const deadline = performance.now() + MOST_SECONDS * 1000
  const replies: TaskReply[] = []
  let room = MOST_CHARACTERS
  let overlay = requests[0]!.mode === 'check' ? session.overlay(requests[0]!.overlay) : undefined
  session.drafts.clear()
  for (const request of requests) {
    const seconds = Math.min((deadline - performance.now()) / 1000, request.timeout || Infinity)
    if (seconds <= 0 || session.stopping.aborted) break
    // The controller may not use this step, so a preview's changes go to a copy.
    const draft = overlay && new Overlay(overlay)
    // What goes wrong is reported when the step is asked for in its turn.
    const reply = await within(seconds, read(request, draft, session, findPlanner)).catch(() => undefined)
    if (!reply || !mayGoOn(request, reply) || (room -= JSON.stringify(reply).length) < 0) break
    if (draft) session.drafts.set(request.step.key, { name: request.overlay, overlay: draft })
    overlay = draft
    replies.push(reply)
  }
  return replies
}

/** Undefined unless the reply is all that the step would come to in its turn. */
async function read(request: TaskRequest, overlay: Overlay | undefined, session: Session, findPlanner: FindPlanner) {
  const { run, step, user, cwd, environment } = request
  let hasNotices = false
  const notify = () => void (hasNotices = true)
  // A resume has the journal's answer to a step that is on record.
  if (!overlay && (await session.lockedRun(run, notify)).journal.entriesOf([step.key]).length > 0) return undefined
  const host = await session.openHost(run, notify, { user, cwd, environment, overlay, stopping: session.stopping })
  const plan = await (await findPlanner(request.module))(request.args as never, host)
  const reply = await replyWithoutActing(plan, { request, session, overlay, host })
  return hasNotices ? undefined : reply
}

function mayGoOn({ mode }: TaskRequest, { result, changes, error }: TaskReply): boolean {
  return !error && !result.failed && (mode === 'check' || changes.length === 0)
}
