import type { Change, ChangeReport } from '../protocol/change.ts'
import { toErrorData } from '../protocol/errors.ts'
import type { PutBackRequest, Settling, TaskReply, UndoPlan, UndoRequest, UndoStep } from '../protocol/messages.ts'
import type { Notify } from '../protocol/peer.ts'
import { taskOfStep } from '../protocol/step-key.ts'
import { findEtcd } from './cluster/local-etcd.ts'
import { settlingAfter } from './cluster/settling.ts'
import { isControlPlane } from './cluster/static-pods.ts'
import type { Machine } from './host/host.ts'
import { Overlay } from './host/overlay.ts'
import { applyChange, describeChange } from './journal/apply.ts'
import type { Entry, Journal } from './journal/journal.ts'
import { kindOf } from './journal/kinds/index.ts'
import { lastingEntries, needsUndoing, replaysOf, surveyUndo } from './journal/undo.ts'
import { awaitCondition } from './journal/wait.ts'
import type { Session } from './session.ts'

/** One request's work on the journal of the run that is undone. */
interface Undoing {
  request: UndoRequest
  session: Session
  notify: Notify
  journal: Journal
  reports: ChangeReport[]
}

export async function planUndo(
  request: UndoRequest & { unchanged: string[]; lock: boolean },
  session: Session,
  notify: Notify,
): Promise<UndoPlan> {
  if (request.lock) await session.tenure(request.run, notify)
  const journal = session.journalOf(request.target, { afresh: true })
  const entries = lastingEntries(journal.entries, request.unchanged)
  const user = session.site.self.name
  const machine = await session.machine(request.run, notify, { user })
  const { todo, refusals } = await surveyUndo(entries, machine)
  for (const entry of request.lock ? journal.entries.filter(({ outcome }) => !outcome) : []) {
    kindOf(entry.change).tidy?.(entry.change, await machineOf(entry, { request, session, notify }))
  }

  const overlay = new Overlay()
  const preview = await session.machine(request.run, notify, { user, overlay })
  const [steps, replays] = [new Map<string, UndoStep>(), new Map<string, UndoStep>()]
  const note = (list: typeof steps, { step: { key, name, order } }: Entry, report: ChangeReport) => {
    if (!list.get(key)?.changes.push(report)) list.set(key, { key, name, order, changes: [report] })
  }
  for (const entry of refusals.length > 0 ? [] : todo) {
    for (const change of entry.inverse!.map((saved) => journal.load(saved))) {
      note(steps, entry, await describeChange(change, preview, request.diff))
      kindOf(change).preview?.(change, overlay, preview)
    }
  }
  for (const { change, entries: origins } of replaysOf(entries, journal)) {
    const report = await describeChange(change, machine)
    for (const entry of origins) note(replays, entry, report)
  }
  return {
    controlPlane: isControlPlane(machine) || findEtcd(machine) !== undefined,
    recorded: [...new Set(journal.entries.map(({ step }) => step.key))],
    steps: [...steps.values()],
    replays: [...replays.values()],
    refusals,
  }
}

export async function undoStep(request: UndoRequest & { keys: string[] }, session: Session, notify: Notify) {
  const undoing = await begin(request, session, notify)
  await restore(entriesOf(request.keys, undoing.journal), undoing)
  return undoing.reports
}

export async function settleUndo(request: UndoRequest & Settling, session: Session, notify: Notify) {
  const undoing = await begin(request, session, notify)
  const { journal } = undoing
  await settle(entriesOf(request.keys, journal), entriesOf(request.replay, journal), undoing, request.again)
  return undoing.reports
}

/** The node is broken as it is, so a command without an inverse is named, and does not keep the rest from being undone. */
export async function putBack(request: PutBackRequest, session: Session, notify: Notify): Promise<TaskReply> {
  const undoing = await begin({ ...request, target: request.run.id }, session, notify)
  const { journal, reports } = undoing
  const tasks = new Set(request.tasks)
  const own = journal.entries.filter(({ step, undone }) => !undone && tasks.has(taskOfStep(step.key)))
  const entries = lastingEntries(own, request.unchanged)
  const isReversible = ({ inverse, replay }: Entry) => Boolean(inverse ?? replay)
  const machine = await session.machine(request.run, notify, { user: session.site.self.name })
  let [error] = (await surveyUndo(entries.filter(isReversible), machine)).refusals
  try {
    if (!error) await restore(entries, undoing).then(() => settle(entries, entries, undoing))
  } catch (thrown) {
    error = toErrorData(thrown)
  }
  const unverified = entries.filter((entry) => !isReversible(entry)).map(({ report }) => report.summary)
  return { result: { changed: reports.length > 0 }, changes: reports, error, unverified }
}

async function begin(request: UndoRequest, session: Session, notify: Notify): Promise<Undoing> {
  const own = (await session.tenure(request.run, notify)).journal
  const journal = request.target === request.run.id ? own : session.journalOf(request.target)
  return { request, session, notify, journal, reports: [] }
}

function entriesOf(keys: string[], journal: Journal): Entry[] {
  return lastingEntries(journal.entriesOf(keys))
}

async function restore(entries: Entry[], undoing: Undoing): Promise<void> {
  const { journal } = undoing
  for (const entry of entries.filter(({ inverse, undone }) => inverse && !undone)) {
    const machine = await machineOf(entry, undoing)
    // Asked again, since time has passed at the prompt.
    const inverse = (await needsUndoing(entry, machine)) ? entry.inverse! : []
    for (const change of inverse) await apply(journal.load(change), entry, machine, undoing)
    journal.markUndone(entry.id)
  }
}

/** Repeats the restarts that are due, and waits until what runs matches what was restored. */
async function settle(restored: Entry[], due: Entry[], undoing: Undoing, again = false): Promise<void> {
  const { request, session, notify, journal } = undoing
  // These only hurry kubelet along with a manifest that is already back.
  const hastened = restored.filter(({ replay }) => replay?.kind === 'restart-pod' && replay.hasten)
  const replays = replaysOf([...new Set([...due, ...hastened])], journal)
  for (const { change, entries: origins } of replays) {
    await apply(change, origins[0]!, await machineOf(origins[0]!, undoing), undoing)
    if (!again) for (const { id } of origins) journal.markUndone(id)
  }

  const machine = await session.machine(request.run, notify, {
    user: session.site.self.name,
    stopping: session.stopping,
  })
  if (!machine.live) return
  const applied = [
    ...restored.flatMap(({ undone, inverse }) => (undone && inverse) || []),
    ...replays.map(({ change }) => change),
  ]
  const waits = settlingAfter(applied, machine)
  for (const change of applied) waits.push(...((await kindOf(change).settle?.(change, machine)) ?? []))
  for (const wait of waits) await awaitCondition(wait, machine)
}

/** As the user that made the change, so that a path which that user controls leads nowhere that it could not go. */
async function machineOf(
  { user }: Entry,
  { request, session, notify }: Omit<Undoing, 'journal' | 'reports'>,
): Promise<Machine> {
  return Object.assign(await session.machine(request.run, notify, { user, stopping: session.stopping }), {
    undoing: true,
  })
}

/**
 * A rollback keeps a journal like any run, so what it overwrites is not lost either. What a run puts back itself is not
 * recorded as a change, which a rollback would take back in turn.
 */
async function apply(change: Change, { step, user }: Entry, machine: Machine, undoing: Undoing): Promise<void> {
  const { request, session, notify, reports } = undoing
  const { journal } = await session.tenure(request.run, notify)
  session.throwIfNoChangeMayStart()
  const report = await describeChange(change, machine, request.diff)
  session.uncuttable.add(report)
  try {
    if (journal === undoing.journal) await kindOf(change).apply(change, machine)
    else await applyChange(change, machine, journal, { step: { ...step, order: Date.now() }, user, report })
  } finally {
    session.uncuttable.delete(report)
  }
  reports.push(report)
}
