import { toErrorData } from '#lib/errors.ts'
import type { Change, ChangeReport } from '#protocol/change.ts'
import type { PutBackRequest, Settling, TaskReply, UndoPlan, UndoRequest, UndoStep } from '#protocol/messages.ts'
import type { Notify } from '#protocol/peer.ts'
import { taskOfStep } from '#protocol/step-key.ts'
import { awaitCondition } from '../changes/wait.ts'
import { applyChange, describeChange } from '../journal/apply.ts'
import { handlerFor, loadClusterAccess, loadHandlers } from '../journal/handlers.ts'
import type { Entry, Journal } from '../journal/journal.ts'
import { checkUndo, hasMendedPods, lastingEntries, needsUndoing, replaysOf, requireAddresses } from '../journal/undo.ts'
import { Overlay } from '../os/overlay.ts'
import type { WritableHost } from '../os/writable-host.ts'
import type { TaskSetting } from './open-host.ts'
import type { Session } from './session.ts'

/** One request's work on the journal of the run that is undone. */
export class Rollback {
  readonly #request: UndoRequest
  readonly #session: Session
  readonly #notify: Notify
  readonly #reports: ChangeReport[] = []

  constructor(request: UndoRequest, session: Session, notify: Notify) {
    this.#request = request
    this.#session = session
    this.#notify = notify
  }

  async plan({ unchanged, lock }: { unchanged: string[]; lock: boolean }): Promise<UndoPlan> {
    const { findEtcd, isControlPlane } = await loadClusterAccess()
    if (lock) await this.#session.lockedRun(this.#request.run, this.#notify)
    const journal = this.#session.readJournal(this.#request.target, { afresh: true })
    await loadHandlers(journal.entries.map(({ change }) => change))
    const entries = lastingEntries(journal.entries, unchanged)
    const { todo, refusals } = await this.#check(entries)
    for (const entry of lock ? journal.entries.filter(({ outcome }) => !outcome) : [])
      handlerFor(entry.change).tidy?.(entry.change, await this.#openHostFor(entry))

    const overlay = new Overlay()
    const [host, preview] = [await this.#openHost(), await this.#openHost({ overlay })]
    const [steps, replays] = [new Map<string, UndoStep>(), new Map<string, UndoStep>()]
    const note = (list: typeof steps, { step: { key, name, order } }: Entry, report: ChangeReport) => {
      if (!list.get(key)?.changes.push(report)) list.set(key, { key, name, order, changes: [report] })
    }
    for (const entry of refusals.length > 0 ? [] : todo) {
      for (const inverse of entry.inverse!) {
        const change = await journal.load(inverse)
        note(steps, entry, await describeChange(change, preview, this.#request.diff))
        handlerFor(change).preview?.(change, overlay, preview)
      }
    }
    for (const { change, entries: origins } of replaysOf(entries, journal)) {
      const report = await describeChange(change, host)
      for (const entry of origins) note(replays, entry, report)
    }
    return {
      controlPlane: isControlPlane(host) || findEtcd(host) !== undefined,
      recorded: [...new Set(journal.entries.map(({ step }) => step.key))],
      steps: [...steps.values()],
      replays: [...replays.values()],
      refusals,
    }
  }

  async undo(keys: string[]): Promise<ChangeReport[]> {
    const journal = await this.#begin()
    await this.#restore(journal, lastingEntries(journal.entriesOf(keys)))
    return this.#reports
  }

  async settle({ keys, replay, again }: Settling): Promise<ChangeReport[]> {
    const journal = await this.#begin()
    const entries = lastingEntries(journal.entriesOf(keys))
    await this.#settle(journal, entries, lastingEntries(journal.entriesOf(replay)), again)
    return this.#reports
  }

  /** The node is broken as it is, so a command without an inverse is named, and does not keep the rest from being undone. */
  async putBack({ tasks, unchanged }: PutBackRequest): Promise<TaskReply> {
    const journal = await this.#begin()
    const own = journal.entries.filter(({ step, undone }) => !undone && tasks.includes(taskOfStep(step.key)))
    const entries = lastingEntries(own, unchanged)
    const isReversible = ({ inverse, replay }: Entry) => Boolean(inverse ?? replay)
    let [error] = (await this.#check(entries.filter(isReversible))).refusals
    try {
      if (!error) await this.#restore(journal, entries).then(() => this.#settle(journal, entries, entries))
    } catch (thrown) {
      error = toErrorData(thrown)
    }
    const unverified = entries.filter((entry) => !isReversible(entry)).map(({ report }) => report.summary)
    return { result: { changed: this.#reports.length > 0 }, changes: this.#reports, error, unverified }
  }

  async #begin(): Promise<Journal> {
    const { run, target } = this.#request
    await loadClusterAccess()
    const locked = await this.#session.lockedRun(run, this.#notify)
    const journal = target === run.id ? locked.journal : this.#session.readJournal(target)
    await loadHandlers(journal.entries.map(({ change }) => change))
    return journal
  }

  async #check(entries: Entry[]) {
    const overlay = new Overlay()
    // Only the files: a preview's clients give up on a slow API sooner.
    const { files } = await this.#openHost({ overlay })
    return checkUndo(entries, { ...(await this.#openHost()), files }, overlay)
  }

  async #restore(journal: Journal, entries: Entry[]): Promise<void> {
    for (const entry of entries.filter(({ inverse, undone }) => inverse && !undone)) {
      // Asked again, since time has passed at the prompt.
      const host = await this.#openHostFor(entry)
      requireAddresses(entry, host)
      const inverse = (await needsUndoing(entry, host)) ? entry.inverse! : []
      for (const change of inverse) await this.#apply(await journal.load(change), entry)
      journal.markUndone(entry.id)
    }
  }

  /** Repeats the restarts that are due, and waits until what runs matches what was restored. */
  async #settle(journal: Journal, restored: Entry[], due: Entry[], again = false): Promise<void> {
    // These only hurry kubelet along with a manifest that is already back.
    const hastened = restored.filter(({ replay }) => replay?.kind === 'restart-pod' && replay.hasten)
    const replays = replaysOf([...new Set([...due, ...hastened])], journal)
    for (const { change, entries: origins } of replays) {
      await this.#apply(change, origins[0]!)
      if (!again) for (const { id } of origins) journal.markUndone(id)
    }

    const host = await this.#openHost({ stopping: this.#session.stopping })
    if (!host.live) return
    const applied = [
      ...restored.flatMap(({ undone, inverse }) => (undone && inverse) || []),
      ...replays.map(({ change }) => change),
    ]
    const waits = hasMendedPods(journal) ? [] : (await loadClusterAccess()).settlingAfter(applied, host)
    for (const change of applied) waits.push(...((await handlerFor(change).settle?.(change, host)) ?? []))
    for (const wait of waits) await awaitCondition(wait, host)
  }

  /**
   * A rollback keeps a journal like any run, so what it overwrites is not lost either. What a run puts back itself is not
   * recorded as a change, which a rollback would take back in turn.
   */
  async #apply(change: Change, entry: Entry): Promise<void> {
    const { run, target, diff } = this.#request
    const [host, { journal }] = [await this.#openHostFor(entry), await this.#session.lockedRun(run, this.#notify)]
    this.#session.throwIfNoChangeMayStart()
    const report = await describeChange(change, host, diff)
    const about = { step: { ...entry.step, order: Date.now() }, user: entry.user, report }
    await this.#session.uninterrupted(report, () =>
      target === run.id ? handlerFor(change).apply(change, host) : applyChange(change, host, journal, about),
    )
    this.#reports.push(report)
  }

  /** As the user that made the change, so that a path which that user controls leads nowhere that it could not go. */
  async #openHostFor({ user }: Entry): Promise<WritableHost> {
    return Object.assign(await this.#openHost({ user, stopping: this.#session.stopping }), { undoing: true })
  }

  #openHost(setting?: Partial<TaskSetting>): Promise<WritableHost> {
    return this.#session.openHost(this.#request.run, this.#notify, { user: this.#session.agent.self.name, ...setting })
  }
}
