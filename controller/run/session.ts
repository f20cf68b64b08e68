import { ERRORS, messageOf, type ErrorData } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import type { AgentClient } from '../agents/client.ts'
import { ConnectionPool } from '../agents/pool.ts'
import type { Emit, Recap, Summary } from '../model/events.ts'
import type { RunSettings, UserIO } from '../model/options.ts'
import type { OpenRun } from '../store/history.ts'
import type { RunSetup } from './executor/state.ts'
import { eventMasker } from './masking.ts'

/** What every stored run goes through, whether it plays a playbook or rolls one back. */
export class RunSession {
  readonly stored: OpenRun
  readonly emit: Emit
  readonly pool: ConnectionPool
  readonly #forks: number
  readonly #started = Date.now()

  constructor(stored: OpenRun, settings: RunSettings, io: UserIO) {
    const { id, command, playbook, hosts } = stored.record
    this.stored = stored
    this.#forks = settings.forks
    const maskEvent = eventMasker(stored.record, settings)
    this.emit = (event) => {
      const masked = maskEvent(event)
      if (!('replayed' in masked && masked.replayed)) stored.log(masked)
      io.emit(masked)
    }
    this.pool = new ConnectionPool({ id, playbook: playbook.name }, settings, { emit: this.emit, ask: io.ask })
    this.pool.forwardInterrupts(io)
    this.emit({ type: 'run', run: id, command, playbook: playbook.name, check: settings.check, hosts })
  }

  /** The parts of a run that the session supplies. */
  get parts(): Pick<RunSetup, 'id' | 'emit' | 'pool' | 'onChange'> {
    const { stored, emit, pool } = this
    const onChange = () => void (stored.record.changed || stored.update({ changed: true }))
    return { id: stored.record.id, emit, pool, onChange }
  }

  /** Clears the hosts of what was temporary, and frees their locks. Gives the clients for which that worked. */
  async finishHosts(clients: [client: AgentClient, host: string][], brokenOff = false): Promise<Set<AgentClient>> {
    const finished = new Set<AgentClient>()
    await inParallel(clients, this.#forks, async ([client, host]) => {
      try {
        const changes = await client.request('finish', { run: client.header, brokenOff }, { despiteStop: true })
        finished.add(client)
        if (changes.length > 0) this.emit({ type: 'released', host, changes })
      } catch (error) {
        const message = `could not close the run there; the next run will: ${messageOf(error)}`
        this.emit({ type: 'warning', host, message })
      }
    })
    return finished
  }

  /** Emits the summary and gives the exit status. */
  close(end: Omit<Summary, 'type' | 'run' | 'milliseconds'> & { error?: ErrorData; brokenOff?: boolean }): number {
    const { error, brokenOff, ...summary } = end
    const { hosts } = summary
    this.pool.close()
    const status = exitStatus(Object.values(hosts), error)
    this.emit({ type: 'summary', run: this.stored.record.id, ...summary, milliseconds: Date.now() - this.#started })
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
