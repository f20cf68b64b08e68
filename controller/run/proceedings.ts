import { ERRORS, messageOf, type ErrorData } from '../../protocol/errors.ts'
import type { Emit, Recap, Summary } from '../events.ts'
import { Fleet, inParallel } from './fleet.ts'
import type { OpenRun } from './history.ts'
import type { Link } from './link.ts'
import { eventMasker } from './masking.ts'
import type { Operator, RunSettings } from './options.ts'
import { checkedReports } from './replies.ts'

/** What every stored run goes through, whether it plays a playbook or rolls one back. */
export class Proceedings {
  readonly stored: OpenRun
  readonly emit: Emit
  readonly fleet: Fleet
  readonly #forks: number
  readonly #started = Date.now()

  constructor(stored: OpenRun, settings: RunSettings, operator: Operator) {
    const { id, command, playbook, hosts } = stored.record
    this.stored = stored
    this.#forks = settings.forks
    const maskEvent = eventMasker(stored.record, settings)
    this.emit = (event) => {
      const masked = maskEvent(event)
      if (!('replayed' in masked && masked.replayed)) stored.log(masked)
      operator.emit(masked)
    }
    this.fleet = new Fleet({ id, playbook: playbook.name }, settings, { emit: this.emit, ask: operator.ask })
    this.fleet.obey(operator)
    this.emit({ type: 'run', run: id, command, playbook: playbook.name, check: settings.check, hosts })
  }

  noteChange = (): void => {
    if (!this.stored.record.changed) this.stored.update({ changed: true })
  }

  /** Clears the hosts of what was temporary, and frees their locks. Gives the links where that worked. */
  async finishHosts(links: [link: Link, host: string][], brokenOff = false): Promise<Set<Link>> {
    const finished = new Set<Link>()
    await inParallel(links, this.#forks, async ([link, host]) => {
      try {
        const changes = checkedReports(
          await link.request('finish', { run: link.header, brokenOff }, { despiteStop: true }),
        )
        finished.add(link)
        if (changes.length > 0) this.emit({ type: 'released', host, changes })
      } catch (error) {
        this.emit({
          type: 'warning',
          host,
          message: `could not close the run there; the next run will: ${messageOf(error)}`,
        })
      }
    })
    return finished
  }

  /** Emits the summary and gives the exit status. */
  close(end: Omit<Summary, 'type' | 'run' | 'milliseconds'> & { error?: ErrorData; brokenOff?: boolean }): number {
    const { error, brokenOff, ...summary } = end
    const { hosts } = summary
    this.fleet.close()
    const status = exitStatus(Object.values(hosts), error)
    this.emit({
      type: 'summary',
      run: this.stored.record.id,
      ...summary,
      milliseconds: Date.now() - this.#started,
    })
    this.stored.update({
      recap: hosts,
      ended: new Date().toISOString(),
      status: brokenOff ? 'broken-off' : status === 0 ? 'ok' : 'failed',
    })
    this.stored.close()
    return status
  }
}

/** The first that applies of 4, 1 and 3. */
export function exitStatus(recaps: Recap[], error?: ErrorData): number {
  const statuses = [
    error && ERRORS[error.code][0],
    ...recaps.flatMap((recap) => [recap.failed && 1, recap.unreachable && 3]),
  ]
  return [4, 1, 3].find((status) => statuses.includes(status)) ?? 0
}
