import type { Change, ChangeReport, CommandOutcome } from '../protocol/change.ts'
import { fromErrorData, isError, NodemendError, toErrorData } from '../protocol/errors.ts'
import type { TaskReply, TaskRequest } from '../protocol/messages.ts'
import type { Notify } from '../protocol/peer.ts'
import { unlessAborted } from '../protocol/stopping.ts'
import type { Machine } from './host/host.ts'
import { deadlineOf } from './host/machine.ts'
import type { Overlay } from './host/overlay.ts'
import { applyChange, describeChange, digestOf } from './journal/apply.ts'
import type { Entry } from './journal/journal.ts'
import { kindOf } from './journal/kinds/index.ts'
import { awaitCondition } from './journal/wait.ts'
import { MODULES } from './modules/index.ts'
import type { Plan } from './modules/module.ts'
import type { Session, Tenure } from './session.ts'

const NOT_LIVE = 'it needs a running host, and nodemend_root is set'
/** These write no file, and the cluster's lock must not run out behind a slow planner. */
const UNQUEUED = ['hold_lock', 'release_lock']

export interface TaskContext {
  session: Session
  notify: Notify
  /** Present in a preview. */
  overlay?: Overlay
  /** Resolves when no other task is between reading and writing files, and gives the function that ends the turn. */
  takeTurn: () => Promise<() => void>
}

/** Plans one step and applies or previews it. A step that the journal has already seen through is not done again. */
export async function runTask(request: TaskRequest, context: TaskContext): Promise<TaskReply> {
  const { session, notify, overlay } = context
  const { run, step, user, cwd, environment, stream } = request
  const tenure = request.mode === 'apply' ? await session.tenure(run, notify) : undefined
  const news = tenure?.news
  if (tenure) tenure.news = undefined
  const withNews = (reply: TaskReply) =>
    news ? { ...reply, owed: news.owed, warnings: [...news.warnings, ...(reply.warnings ?? [])] } : reply

  const entries = tenure?.journal.entriesOf([step.key]) ?? []
  const earlier = entries.filter(({ undone }) => !undone)
  const recorded = step.again || earlier.length < entries.length ? undefined : tenure?.journal.replyOf(step.key)
  if (recorded) return withNews(recorded)

  const reports: ChangeReport[] = []
  const { signal, clear } = deadlineOf(request.timeout, 'the task did not end')
  const endTurn = UNQUEUED.includes(request.module) ? () => {} : await context.takeTurn()
  let reply: TaskReply
  try {
    const stops = request.despiteStop ? {} : { stopping: session.stopping, cutting: session.cutting }
    const setting = { user, cwd, environment, stream, overlay, signal, onCommand: tenure?.lock.shareWith, ...stops }
    const machine = await session.machine(run, notify, setting)
    reply = await carryOut({ request, context, machine, tenure, earlier, reports, endTurn })
  } catch (error) {
    reply = replyToError(error, reports)
  } finally {
    endTurn()
    clear()
  }
  if (tenure && worthRecording(reply, session)) tenure.journal.recordReply(step.key, reply)
  return withNews(reply)
}

interface Work {
  request: TaskRequest
  context: TaskContext
  machine: Machine
  tenure: Tenure | undefined
  /** What an earlier, broken-off attempt at this step recorded. */
  earlier: Entry[]
  reports: ChangeReport[]
  endTurn: () => void
}

async function carryOut(work: Work): Promise<TaskReply> {
  const { request, context, machine, reports } = work
  if (!Object.hasOwn(MODULES, request.module)) throw new NodemendError('bug', `the agent has no ${request.module}`)
  const plan = await unlessAborted(machine.stopping, () => MODULES[request.module]!(request.args as never, machine))
  const changes = plan.changes ?? []
  const left = machine.live ? [] : changes.filter((change) => kindOf(change).live)
  if (!machine.live && left.length === changes.length && left.length + (plan.waits?.length ?? 0) > 0) {
    throw new NodemendError('not-live', NOT_LIVE)
  }

  const outcomes: unknown[] = []
  for (const change of changes) outcomes.push(left.includes(change) ? undefined : await take(change, work))
  work.endTurn()
  if (machine.live && !context.overlay) {
    for (const wait of plan.waits ?? []) await awaitCondition(wait, machine)
  }

  // What the earlier attempt got done is no longer in the plan, and still has to notify handlers.
  const shown = new Set(reports.map(({ summary }) => summary))
  const done = work.earlier.filter(({ change, report }) => !change.bookkeeping && !shown.has(report.summary))
  reports.unshift(...done.map(({ report }) => report))

  const result = typeof plan.result === 'function' ? await plan.result(outcomes) : plan.result
  const unverified = [
    ...(plan.unverified ?? []),
    ...left.map((change) => `skipped "${kindOf(change).summary(change)}": ${NOT_LIVE}`),
  ]
  const reply = {
    result: { changed: reports.length > 0, ...result },
    changes: reports,
    warnings: plan.warnings,
    unverified,
  }
  return context.overlay ? asPreview(reply, plan) : reply
}

/** Applies or previews one change, and gives its outcome. */
async function take(planned: Change, work: Work): Promise<unknown> {
  const { request, context, machine, earlier, reports, endTurn } = work
  const { harmless, conceal } = request.step
  const change = conceal ? { ...planned, secret: true } : planned
  const kind = kindOf(change)
  const report = await describeChange(change, machine, request.diff && !change.bookkeeping)
  if (change.kind === 'command' && harmless) report.irreversible = undefined
  if (conceal === 'all') Object.assign(report, { summary: `${change.kind} (no_log)`, why: undefined })
  if (kind.live) endTurn()

  let outcome: unknown
  if (context.overlay) kind.preview?.(change, context.overlay, machine)
  else outcome = earlierOutcome(change, earlier, request) ?? (await apply(change, report, work))
  if (!change.bookkeeping) reports.push(report)
  return outcome
}

async function apply(change: Change, report: ChangeReport, { request, context, machine, tenure }: Work) {
  const { key, name, order, block, harmless, notify } = request.step
  const { session } = context
  if (!request.despiteStop) session.throwIfNoChangeMayStart()
  const endsWhenTold = change.kind === 'evict' || (change.kind === 'command' && change.interruptible)
  if (!endsWhenTold && !change.bookkeeping) session.uncuttable.add(report)
  try {
    if (!tenure) return await kindOf(change).apply(change, machine)
    if (change.temporary) tenure.pending.add('runs', [request.run.id])
    if (notify && !change.bookkeeping) tenure.pending.add('owed', notify)
    const about = { step: { key, name, order, block, harmless }, user: request.user, report }
    return await applyChange(change, machine, tenure.journal, about)
  } finally {
    session.uncuttable.delete(report)
  }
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
  return { result, changes, error: toErrorData(error) }
}

/** A step that changed nothing can simply be planned again, and so can one whose waiting was cut short. */
function worthRecording({ changes, error }: TaskReply, session: Session): boolean {
  return changes.length > 0 && error?.code !== 'in-doubt' && !(error && session.stopping.aborted)
}
