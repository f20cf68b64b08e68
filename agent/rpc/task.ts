import { fromErrorData, isError, NodemendError, toErrorData } from '#lib/errors.ts'
import { unlessAborted } from '#lib/stopping.ts'
import type { Change, ChangeReport, CommandOutcome } from '#protocol/change.ts'
import type { TaskReply, TaskRequest } from '#protocol/messages.ts'
import type { Notify } from '#protocol/peer.ts'
import type { Host } from '../api/host.ts'
import type { Plan } from '../api/plan.ts'
import { awaitCondition } from '../changes/wait.ts'
import { applyChange, describeChange, digestOf } from '../journal/apply.ts'
import { handlerFor, loadHandlers } from '../journal/handlers.ts'
import type { Entry } from '../journal/journal.ts'
import type { Overlay } from '../os/overlay.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { asJob } from './job.ts'
import { startDeadline } from './open-host.ts'
import type { LockedRun, Session } from './session.ts'

const NOT_LIVE = 'it needs a running host, and nodemend_root is set'

export type FindPlanner = (module: string) => Promise<(args: never, host: Host) => Plan | Promise<Plan>>

/** Plans one step and applies or previews it. A step that the journal has already seen through is not done again. */
export async function runTask(
  request: TaskRequest,
  session: Session,
  notify: Notify,
  findPlanner: FindPlanner,
): Promise<TaskReply> {
  const overlay = request.mode === 'check' ? session.overlay(request.overlay) : undefined
  const { run, step, user, cwd, environment, stream } = request
  const lockedRun = request.mode === 'apply' ? await session.lockedRun(run, notify) : undefined
  const startupNotices = lockedRun?.startupNotices
  if (lockedRun) lockedRun.startupNotices = undefined
  const withNotices = (reply: TaskReply) =>
    startupNotices
      ? { ...reply, ...startupNotices, warnings: [...startupNotices.warnings, ...(reply.warnings ?? [])] }
      : reply

  const entries = lockedRun?.journal.entriesOf([step.key]) ?? []
  const earlier = entries.filter(({ undone }) => !undone)
  const recorded = step.again || earlier.length < entries.length ? undefined : lockedRun?.journal.replyOf(step.key)
  if (recorded) return withNotices(recorded)

  const reports: ChangeReport[] = []
  const { signal, clear } = startDeadline(request.timeout, 'the task did not end')
  const endTurn = request.unqueued ? () => {} : await session.takeTurn()
  let reply: TaskReply
  try {
    const stops = request.despiteStop ? {} : { stopping: session.stopping, cutting: session.cutting }
    const setting = { user, cwd, environment, stream, overlay, signal, onCommand: lockedRun?.lock.shareWith, ...stops }
    const host = await session.openHost(run, notify, { ...setting, step: step.key })
    const planner = await findPlanner(request.module)
    const plan = await unlessAborted(host.stopping, () => planner(request.args as never, host))
    const due = request.job && !overlay ? await asJob(request.job, request, plan, host) : { plan, host }
    reply = await runPlan(due.plan, { request, session, overlay, host: due.host, lockedRun, earlier, reports, endTurn })
  } catch (error) {
    reply = replyToError(error, reports)
  } finally {
    endTurn()
    clear()
  }
  if (lockedRun && worthRecording(reply, session)) lockedRun.journal.recordReply(step.key, reply)
  return withNotices(reply)
}

/** The reply to a plan that changes nothing, or that is only previewed. */
export function replyWithoutActing(plan: Plan, work: Pick<Work, 'request' | 'session' | 'overlay' | 'host'>) {
  if (!work.overlay && (plan.changes?.length || plan.waits?.length)) return undefined
  return runPlan(plan, { ...work, lockedRun: undefined, earlier: [], reports: [], endTurn: () => {} })
}

interface Work {
  request: TaskRequest
  session: Session
  /** Present in a preview. */
  overlay: Overlay | undefined
  host: WritableHost
  lockedRun: LockedRun | undefined
  /** What an earlier, broken-off attempt at this step recorded. */
  earlier: Entry[]
  reports: ChangeReport[]
  endTurn: () => void
}

async function runPlan(plan: Plan, work: Work): Promise<TaskReply> {
  const { overlay, host, reports } = work
  const changes = plan.changes ?? []
  await loadHandlers(changes)
  const left = host.live ? [] : changes.filter((change) => handlerFor(change).live)
  if (!host.live && left.length === changes.length && left.length + (plan.waits?.length ?? 0) > 0) {
    throw new NodemendError('not-live', NOT_LIVE)
  }

  const outcomes: unknown[] = []
  for (const change of changes) outcomes.push(left.includes(change) ? undefined : await runChange(change, work))
  work.endTurn()
  if (host.live && !overlay) {
    for (const wait of plan.waits ?? []) await awaitCondition(wait, host)
  }

  // What the earlier attempt got done is no longer in the plan, and still has to notify handlers.
  const shown = new Set(reports.map(({ summary }) => summary))
  const done = work.earlier.filter(({ change, report }) => !change.bookkeeping && !shown.has(report.summary))
  reports.unshift(...done.map(({ report }) => report))

  const result = typeof plan.result === 'function' ? await plan.result(outcomes) : plan.result
  const unverified = [
    ...(plan.unverified ?? []),
    ...left.map((change) => `skipped "${handlerFor(change).summary(change)}": ${NOT_LIVE}`),
  ]
  const reply = {
    result: { changed: reports.length > 0, ...result },
    changes: reports,
    warnings: plan.warnings,
    unverified,
  }
  return overlay ? asPreview(reply, plan) : reply
}

/** Applies or previews one change, and gives its outcome. */
async function runChange(planned: Change, work: Work): Promise<unknown> {
  const { request, overlay, host, earlier, reports, endTurn } = work
  const { neverChanged, redact } = request.step
  const change = redact ? { ...planned, secret: true } : planned
  const kind = handlerFor(change)
  const report = await describeChange(change, host, request.diff && !change.bookkeeping)
  if (change.kind === 'command' && neverChanged) report.irreversible = undefined
  if (redact === 'all') Object.assign(report, { summary: `${change.kind} (no_log)`, why: undefined, path: undefined })
  if (kind.live) endTurn()

  let outcome: unknown
  if (overlay) kind.preview?.(change, overlay, host)
  else outcome = earlierOutcome(change, earlier, request) ?? (await apply(change, report, work))
  if (!change.bookkeeping) reports.push(report)
  return outcome
}

function apply(change: Change, report: ChangeReport, { request, session, host, lockedRun }: Work): unknown {
  const { key, name, order, block, neverChanged, notify } = request.step
  if (!request.despiteStop) session.throwIfNoChangeMayStart()
  if (change.temporary) lockedRun?.pending.add('runs', [request.run.id])
  if (notify && !change.bookkeeping) lockedRun?.pending.add('owed', notify)
  const about = { step: { key, name, order, block, harmless: neverChanged }, user: request.user, report }
  const work = () =>
    lockedRun ? applyChange(change, host, lockedRun.journal, about) : handlerFor(change).apply(change, host)
  const endsWhenTold = change.kind === 'evict' || (change.kind === 'command' && change.interruptible)
  return endsWhenTold || change.bookkeeping ? work() : session.uninterrupted(report, work)
}

/** A command runs once. If an earlier attempt started it and it was cut short or its end never recorded, only the operator can say. */
function earlierOutcome(change: Change, earlier: Entry[], { step, run }: TaskRequest): unknown {
  const runsOnce = change.kind === 'command' ? !change.repeatable : change.kind === 'http'
  if (!runsOnce) return undefined
  const entry = earlier.findLast(({ digest }) => digest === digestOf(change))
  if (!entry) return undefined
  const { outcome } = entry
  if (outcome && !outcome.error) return outcome.value
  if (outcome?.error && outcome.error.code !== 'interrupted') throw fromErrorData(outcome.error)
  if (step.inDoubt === 'retry') return undefined
  if (step.inDoubt === 'done') {
    return { rc: 0, stdout: '', stderr: '', started: Date.now(), ended: Date.now() } satisfies CommandOutcome
  }
  throw new NodemendError('in-doubt', `it is not known how this ended: ${entry.report.summary}`, {
    hint: `Look at the host. Then \`nodemend resume ${run.id} -e nodemend_in_doubt=done\` takes it as done, and \`=retry\` runs it again.`,
  })
}

function asPreview(reply: TaskReply, plan: Plan): TaskReply {
  if (!plan.changes?.some((change) => change.kind === 'command' && change.opaque))
    return { ...reply, unknown: plan.unknown }
  const unknown = plan.unknown ?? 'only running the command would tell what it changes'
  return { ...reply, result: { ...reply.result, changed: false, skipped: true }, unknown }
}

function replyToError(error: unknown, changes: ChangeReport[]): TaskReply {
  const result = { changed: changes.length > 0 }
  if (isError(error, 'not-live')) return { result: { ...result, skipped: true, skip_reason: error.message }, changes }
  if (isError(error, 'unknown-value')) return { result: { ...result, skipped: true }, changes, unknown: error.message }
  return { result, changes, error: toErrorData(error) }
}

/** A step that changed nothing can simply be planned again, and so can one whose waiting was cut short. */
function worthRecording({ changes, error }: TaskReply, session: Session): boolean {
  return changes.length > 0 && error?.code !== 'in-doubt' && !(error && session.stopping.aborted)
}
