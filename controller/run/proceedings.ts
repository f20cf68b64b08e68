import { ERRORS, messageOf, type ErrorData } from '../../protocol/errors.ts'
import type { Emit, Recap, RunEvent, Summary } from '../events.ts'
import { mask, rememberNamedSecrets, rememberSecret } from '../secrets.ts'
import { Fleet, inParallel } from './fleet.ts'
import type { OpenRun } from './history.ts'
import type { Link } from './link.ts'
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
    this.emit = (event) => {
      const masked = maskEvent(event)
      if (!('replayed' in masked && masked.replayed)) stored.log(masked)
      operator.emit(masked)
    }
    this.fleet = new Fleet({ id, playbook: playbook.name }, settings, { emit: this.emit, ask: operator.ask })
    this.emit({ type: 'run', run: id, command, playbook: playbook.name, check: settings.check, hosts })
  }

  noteChange = (): void => {
    if (!this.stored.record.changed) this.stored.update({ changed: true })
  }

  /** Clears the hosts of what was temporary, and frees their locks. */
  async finishHosts(links: [link: Link, host: string][], brokenOff = false): Promise<void> {
    await inParallel(links, this.#forks, async ([link, host]) => {
      try {
        const changes = checkedReports(await link.request('finish', { run: link.header, brokenOff }))
        if (changes.length > 0) this.emit({ type: 'released', host, changes })
      } catch (error) {
        this.emit({
          type: 'warning',
          host,
          message: `could not close the run there; the next run will: ${messageOf(error)}`,
        })
      }
    })
  }

  /** Emits the summary and gives the exit status. */
  close(end: {
    hosts: Record<string, Recap>
    unverified: Summary['unverified']
    error?: ErrorData
    brokenOff?: boolean
    resume?: string
  }): number {
    const { hosts, unverified, error, brokenOff, resume } = end
    this.fleet.close()
    const status = exitStatus(Object.values(hosts), error)
    this.emit({
      type: 'summary',
      run: this.stored.record.id,
      hosts,
      unverified,
      resume,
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

export function rememberSecretsOf({ extraVars, login }: RunSettings): void {
  rememberSecret([login.password, login.becomePassword])
  rememberNamedSecrets(extraVars)
}

/** Readers go by the type and the status, which must survive a password such as `result`. */
function maskEvent(event: RunEvent): RunEvent {
  const masked = mask(event)
  if (masked === event) return event
  return { ...masked, type: event.type, ...('status' in event && { status: event.status }) } as RunEvent
}

/** The first that applies of 4, 1 and 3. */
export function exitStatus(recaps: Recap[], error?: ErrorData): number {
  const statuses = [
    error && ERRORS[error.code][0],
    ...recaps.flatMap((recap) => [recap.failed && 1, recap.unreachable && 3]),
  ]
  return [4, 1, 3].find((status) => statuses.includes(status)) ?? 0
}
