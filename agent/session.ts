import { setMaxListeners } from 'node:events'
import type { ChangeReport } from '../protocol/change.ts'
import { messageOf, NodemendError } from '../protocol/errors.ts'
import type { RunHeader } from '../protocol/messages.ts'
import type { Notify } from '../protocol/peer.ts'
import type { Machine } from './host/host.ts'
import { openMachine, type Site, type TaskSetting } from './host/machine.ts'
import { lockHost, type HostLock } from './journal/host-lock.ts'
import { Journal } from './journal/journal.ts'
import { Pending } from './journal/pending.ts'
import { releaseTemporaries, temporariesOf } from './journal/temporaries.ts'

/** A run's hold on this host, from its first task that may change something. */
export interface Tenure {
  lock: HostLock
  journal: Journal
  pending: Pending
  /** What the first reply has to tell the controller. */
  news?: { warnings: string[]; owed: string[] }
}

/** What the requests of one connection share. */
export class Session {
  readonly site: Site
  /** The changes in hand that must not be cut short. */
  readonly uncuttable = new Set<ChangeReport>()
  readonly #stopping = new AbortController()
  readonly #cutting = new AbortController()
  readonly #leaving = new AbortController()
  #tenure: Promise<Tenure> | undefined
  #target: { id: string; journal: Journal } | undefined

  constructor(site: Site) {
    this.site = site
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

  stop(cut: boolean): void {
    const reason = new NodemendError('interrupted', 'the task was interrupted')
    this.#stopping.abort(reason)
    if (cut) this.#cutting.abort(reason)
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

  tenure(run: RunHeader, notify: Notify): Promise<Tenure> {
    this.#tenure ??= this.#begin(run, notify).catch((error: unknown) => {
      this.#tenure = undefined
      throw error
    })
    return this.#tenure
  }

  /** The journal of a run that is being rolled back. Reading it again for each step would take the square of its length. */
  journalOf(id: string, { afresh = false } = {}): Journal {
    if (afresh || this.#target?.id !== id) this.#target = { id, journal: new Journal(this.site.statePath, id) }
    return this.#target.journal
  }

  isInvolvedIn(run: RunHeader): boolean {
    return this.#tenure !== undefined || new Journal(this.site.statePath, run.id).found
  }

  async end(): Promise<void> {
    const tenure = await this.#tenure?.catch(() => undefined)
    this.#tenure = undefined
    tenure?.lock.release()
  }

  /** Undoes the temporary changes of one block, or of the whole run. */
  async release(run: RunHeader, block: string | undefined, notify: Notify): Promise<ChangeReport[]> {
    const { journal, pending } = await this.tenure(run, notify)
    const reports = await releaseTemporaries(journal, block, (user) => this.machine(run, notify, { user }))
    if (temporariesOf(journal).length === 0) pending.drop('runs', [run.id])
    return reports
  }

  /** For work outside a task, which has no timeout of its own. */
  machine(run: RunHeader, notify: Notify, setting: Partial<TaskSetting> = {}): Promise<Machine> {
    return openMachine(this.site, { runId: run.id, notify, signal: new AbortController().signal, ...setting })
  }

  async #begin(run: RunHeader, notify: Notify): Promise<Tenure> {
    const { statePath } = this.site
    const lock = await lockHost(statePath, run, this, (text) => notify({ type: 'waiting', text }))
    try {
      const pending = new Pending(statePath)
      const warnings = await this.#sweep(pending, run, notify)
      return { lock, pending, journal: new Journal(statePath, run.id), news: { warnings, owed: pending.list('owed') } }
    } catch (error) {
      lock.release()
      throw error
    }
  }

  /** Undoes the temporary changes that other runs left behind. */
  async #sweep(pending: Pending, run: RunHeader, notify: Notify): Promise<string[]> {
    const warnings = pending.warning ? [pending.warning] : []
    for (const id of pending.list('runs').filter((other) => other !== run.id)) {
      try {
        const journal = new Journal(this.site.statePath, id)
        const undone = await releaseTemporaries(journal, undefined, (user) => this.machine(run, notify, { user }))
        warnings.push(...undone.map(({ summary }) => `cleared what run ${id} left behind: ${summary}`))
        pending.drop('runs', [id])
      } catch (error) {
        warnings.push(`a temporary change of run ${id} is still in place: ${messageOf(error)}`)
      }
    }
    return warnings
  }
}
