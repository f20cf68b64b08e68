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
  readonly #leaving = new AbortController()
  #tenure: Promise<Tenure> | undefined

  constructor(site: Site) {
    this.site = site
  }

  /** Aborted once the controller is gone. */
  get leaving(): AbortSignal {
    return this.#leaving.signal
  }

  leave(): void {
    this.#leaving.abort(new NodemendError('unreachable', 'the controller is gone'))
  }

  tenure(run: RunHeader, notify: Notify): Promise<Tenure> {
    this.#tenure ??= this.#begin(run, notify).catch((error: unknown) => {
      this.#tenure = undefined
      throw error
    })
    return this.#tenure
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
    const lock = await lockHost(statePath, run, this.leaving, (text) => notify({ type: 'waiting', text }))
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
    const warnings: string[] = []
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
