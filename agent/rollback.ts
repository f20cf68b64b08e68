import type { Change, ChangeReport } from '../protocol/change.ts'
import type { UndoPlan, UndoRequest } from '../protocol/messages.ts'
import type { Notify } from '../protocol/peer.ts'
import { findEtcd } from './cluster/local-etcd.ts'
import { settlingAfter } from './cluster/settling.ts'
import { isControlPlane } from './cluster/static-pods.ts'
import type { Machine } from './host/host.ts'
import { Overlay } from './host/overlay.ts'
import { applyChange, describeChange } from './journal/apply.ts'
import { Journal, type Entry } from './journal/journal.ts'
import { kindOf } from './journal/kinds/index.ts'
import { lastingEntries, needsUndoing, replaysOf, surveyUndo } from './journal/undo.ts'
import { awaitCondition } from './journal/wait.ts'
import type { Session } from './session.ts'

export async function planUndo(
  request: UndoRequest & { lock: boolean },
  session: Session,
  notify: Notify,
): Promise<UndoPlan> {
  if (request.lock) await session.tenure(request.run, notify)
  const { journal, entries } = readTarget(request, session)
  const user = session.site.self.name
  const machine = await session.machine(request.run, notify, { user })
  const { todo, refusals } = await surveyUndo(entries, machine)
  for (const entry of request.lock ? journal.entries.filter(({ outcome }) => !outcome) : []) {
    kindOf(entry.change).tidy?.(entry.change, await machineOf(entry, request, session, notify))
  }

  const overlay = new Overlay()
  const preview = await session.machine(request.run, notify, { user, overlay })
  const steps = new Map<string, UndoPlan['steps'][number]>()
  for (const { step, inverse = [] } of refusals.length > 0 ? [] : todo) {
    for (const change of inverse.map((saved) => journal.load(saved))) {
      if (!steps.has(step.key)) steps.set(step.key, { key: step.key, name: step.name, order: step.order, changes: [] })
      steps.get(step.key)!.changes.push(await describeChange(change, preview, request.diff))
      kindOf(change).preview?.(change, overlay, preview)
    }
  }
  const replays = await Promise.all(replaysOf(entries).map(({ change }) => describeChange(change, machine)))
  const controlPlane = isControlPlane(machine) || findEtcd(machine) !== undefined
  return { controlPlane, found: journal.found, steps: [...steps.values()], replays, refusals }
}

export async function undoStep(
  request: UndoRequest & { keys: string[] },
  session: Session,
  notify: Notify,
): Promise<ChangeReport[]> {
  await session.tenure(request.run, notify)
  const { journal, entries } = readTarget(request, session)
  const reports: ChangeReport[] = []
  for (const entry of entries.filter(
    ({ step, inverse, undone }) => request.keys.includes(step.key) && inverse && !undone,
  )) {
    const machine = await machineOf(entry, request, session, notify)
    // Asked again, since time has passed at the prompt.
    const inverse = (await needsUndoing(entry, machine)) ? entry.inverse! : []
    for (const change of inverse)
      reports.push(await apply(journal.load(change), entry, machine, request, session, notify))
    journal.markUndone(entry.id)
  }
  return reports
}

/** Repeats the run's restarts, if it is time for that, and waits until what runs matches what was restored. */
export async function settleUndo(
  request: UndoRequest & { replay: boolean },
  session: Session,
  notify: Notify,
): Promise<ChangeReport[]> {
  await session.tenure(request.run, notify)
  const { journal, entries } = readTarget(request, session)
  const replays = replaysOf(entries).filter(({ change }) => request.replay || ('hasten' in change && change.hasten))
  const reports: ChangeReport[] = []
  for (const { change, entries: origins } of replays) {
    const machine = await machineOf(origins[0]!, request, session, notify)
    reports.push(await apply(change, origins[0]!, machine, request, session, notify))
    for (const { id } of origins) journal.markUndone(id)
  }

  const machine = await session.machine(request.run, notify, { user: session.site.self.name })
  if (!machine.live) return reports
  const applied = [
    ...entries.flatMap(({ undone, inverse }) => (undone && inverse) || []),
    ...replays.map(({ change }) => change),
  ]
  const waits = settlingAfter(applied, machine)
  for (const change of applied) waits.push(...((await kindOf(change).settle?.(change, machine)) ?? []))
  for (const wait of waits) await awaitCondition(wait, machine, session.leaving)
  return reports
}

function readTarget({ target, unchanged }: UndoRequest, session: Session) {
  const journal = new Journal(session.site.statePath, target)
  return { journal, entries: lastingEntries(journal, unchanged) }
}

/** As the user that made the change, so that a path which that user controls leads nowhere that it could not go. */
async function machineOf({ user }: Entry, { run }: UndoRequest, session: Session, notify: Notify): Promise<Machine> {
  return Object.assign(await session.machine(run, notify, { user }), { undoing: true })
}

/** A rollback keeps a journal like any run, so what it overwrites is not lost either. */
async function apply(
  change: Change,
  { step, user }: Entry,
  machine: Machine,
  request: UndoRequest,
  session: Session,
  notify: Notify,
): Promise<ChangeReport> {
  const { journal } = await session.tenure(request.run, notify)
  const report = await describeChange(change, machine, request.diff)
  await applyChange(change, machine, journal, { step: { ...step, order: Date.now() }, user, report })
  return report
}
