import { setMaxListeners } from 'node:events'
import { formatPlace, NodemendError, toErrorData } from '#lib/errors.ts'
import type { ChangeReport } from '#protocol/change.ts'
import type { RunHeader } from '#protocol/messages.ts'
import type { Notify } from '#protocol/peer.ts'
import { loadHandlers } from '../journal/handlers.ts'
import { lockHost, type HostLock } from '../journal/host-lock.ts'
import { Journal } from '../journal/journal.ts'
import { Pending } from '../journal/pending.ts'
import { releaseTemporaries, temporariesOf } from '../journal/temporaries.ts'
import { Overlay } from '../os/overlay.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { openHost, type AgentEnvironment, type TaskSetting } from './open-host.ts'

/** A run's hold on this host, from its first task that may change something. */
export interface LockedRun {
  lock: HostLock
  journal: Journal
  pending: Pending
  /** What the first reply has to tell the controller. */
  startupNotices?: { warnings: string[]; pendingHandlers: string[] }
}

/** What the requests of one connection share. */
export class Session {
  readonly agent: AgentEnvironment
  /** What a preview's overlay would be after each step that was read ahead, by the step's key. */
  readonly drafts = new Map<string, { name: string | undefined; overlay: Overlay }>()
  readonly #uninterrupted = new Set<ChangeReport>()
  readonly #overlays = new Map<string | undefined, Overlay>()
  readonly #stopping = new AbortController()
  readonly #cutting = new AbortController()
  readonly #leaving = new AbortController()
  #lastTurn = Promise.resolve()
  #lockedRun: Promise<LockedRun> | undefined
  #target: { id: string; journal: Journal } | undefined

  constructor(agent: AgentEnvironment) {
    this.agent = agent
    // Every task in hand listens.
    setMaxListeners(0, this.stopping, this.cutting)
  }

  /** Aborted by the first Ctrl-C, and once the controller is gone. */
  get stopping(): AbortSignal {
    return this.#stopping.signal
  }

  /** Aborted by the second Ctrl-C. */
  get cutting(): AbortSignal {
    return this.#cutting.signal
  }

  /** Aborted once the controller is gone. */
  get leaving(): AbortSignal {
    return this.#leaving.signal
  }

  /** Gives the changes that are left to finish. */
  stop(cut: boolean): string[] {
    const reason = new NodemendError('interrupted', 'the task was interrupted')
    this.#stopping.abort(reason)
    if (cut) this.#cutting.abort(reason)
    return [...this.#uninterrupted].map(({ summary }) => summary)
  }

  leave(): void {
    this.#leaving.abort(new NodemendError('unreachable', 'the controller is gone'))
    this.stop(false)
  }

  /** A first Ctrl-C lets a task make the rest of its changes, since a key without its certificate is worse than both. */
  throwIfNoChangeMayStart(): void {
    this.leaving.throwIfAborted()
    this.cutting.throwIfAborted()
  }

  /** For a change that must not be cut short. */
  async uninterrupted(report: ChangeReport, apply: () => unknown): Promise<unknown> {
    this.#uninterrupted.add(report)
    try {
      return await apply()
    } finally {
      this.#uninterrupted.delete(report)
    }
  }

  /** Tasks that many hosts delegate to this one may edit one file, so they take turns. Gives the function that ends one. */
  async takeTurn(): Promise<() => void> {
    const previous = this.#lastTurn
    let end!: () => void
    this.#lastTurn = new Promise((resolve) => (end = resolve))
    await previous
    return end
  }

  overlay(name: string | undefined): Overlay {
    return this.#overlays.get(name) ?? this.#overlays.set(name, new Overlay()).get(name)!
  }

  adoptDraft(key: string): void {
    const draft = this.drafts.get(key)
    if (!draft) throw new NodemendError('bug', `the step ${key} was not read ahead`)
    this.#overlays.set(draft.name, draft.overlay)
  }

  lockedRun(run: RunHeader, notify: Notify): Promise<LockedRun> {
    this.#lockedRun ??= this.#begin(run, notify).catch((error: unknown) => {
      this.#lockedRun = undefined
      throw error
    })
    return this.#lockedRun
  }

  /** The journal of a run that is being rolled back. Reading it again for each step would take the square of its length. */
  readJournal(id: string, { afresh = false } = {}): Journal {
    if (afresh || this.#target?.id !== id) this.#target = { id, journal: new Journal(this.agent.statePath, id) }
    return this.#target.journal
  }

  isInvolvedIn(run: RunHeader): boolean {
    return this.#lockedRun !== undefined || new Journal(this.agent.statePath, run.id).found
  }

  async end(): Promise<void> {
    const lockedRun = await this.#lockedRun?.catch(() => undefined)
    this.#lockedRun = undefined
    lockedRun?.lock.release()
  }

  /** Undoes the temporary changes of one block, or of the whole run. */
  async release(run: RunHeader, block: string | undefined, notify: Notify): Promise<ChangeReport[]> {
    const { journal, pending } = await this.lockedRun(run, notify)
    const reports = await releaseTemporaries(journal, block, (user) => this.openHost(run, notify, { user }))
    if (temporariesOf(journal).length === 0) pending.drop('runs', [run.id])
    return reports
  }

  /** For work outside a task, which has no timeout of its own. */
  openHost(run: RunHeader, notify: Notify, setting: Partial<TaskSetting> = {}): Promise<WritableHost> {
    return openHost(this.agent, { runId: run.id, notify, signal: new AbortController().signal, ...setting })
  }

  async #begin(run: RunHeader, notify: Notify): Promise<LockedRun> {
    const { statePath } = this.agent
    const lock = await lockHost(statePath, run, this, (text) => notify({ type: 'waiting', text }))
    try {
      const pending = new Pending(statePath)
      const warnings = await this.#releaseOtherRuns(pending, run, notify)
      const journal = new Journal(statePath, run.id)
      // Now, since they have to be undone even if the controller is gone by then.
      await loadHandlers(temporariesOf(journal).map(({ change }) => change))
      return { lock, pending, journal, startupNotices: { warnings, pendingHandlers: pending.list('owed') } }
    } catch (error) {
      lock.release()
      throw error
    }
  }

  /** Undoes the temporary changes that other runs left behind. */
  async #releaseOtherRuns(pending: Pending, run: RunHeader, notify: Notify): Promise<string[]> {
    const warnings = pending.warning ? [pending.warning] : []
    for (const id of pending.list('runs').filter((other) => other !== run.id)) {
      try {
        const journal = new Journal(this.agent.statePath, id)
        const undone = await releaseTemporaries(journal, undefined, (user) => this.openHost(run, notify, { user }))
        warnings.push(...undone.map(({ summary }) => `cleared what run ${id} left behind: ${summary}`))
        pending.drop('runs', [id])
      } catch (error) {
        const { message, place, hint } = toErrorData(error)
        const reason = place ? `${formatPlace(place)}: ${message}. ${hint ?? ''}` : message
        warnings.push(`a temporary change of run ${id} is still in place: ${reason}`)
      }
    }
    return warnings
  }
}
