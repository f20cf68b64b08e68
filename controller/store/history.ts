import { randomBytes } from 'node:crypto'
import { rmSync } from 'node:fs'
import { orUndefined } from '#lib/data.ts'
import { NodemendError, toErrorData, type ErrorData } from '#lib/errors.ts'
import { lockHolder, takeLock, type PidLock } from '#lib/pid-lock.ts'
import { listIfThere, LogWriter, readLog, readStored, writeStored } from '#lib/stored.ts'
import { didYouMean } from '#lib/suggest.ts'
import { WholeFloat } from '../files/float.ts'
import { Verbatim } from '../files/verbatim.ts'
import { isSevere } from '../model/drift.ts'
import { FLEETING, type RunEvent } from '../model/events.ts'
import { isProblem } from '../model/finding.ts'
import { statePath } from '../model/paths.ts'
import { mask } from '../secrets/index.ts'
import { parseEvent, parseRunRecord, type RunRecord } from './run-record.ts'

const FORMAT = 1
/** Ended runs that are kept. Those that changed nothing have their own limit, so they never evict a run that can be rolled back. */
const RETENTION = { changed: 500, unchanged: 500, drift: 10_000 }
/** Ends the id of a drift check, so that thousands of them are told from other runs without being read. */
const DRIFT_MARK = '-drift'
/** Pruning reads every record, so it waits until there is this much to prune. */
const PRUNE_SLACK = 50

export const BACKUP_PLAYBOOK = 'backup-etcd'

export type { RunRecord }

type NewRun = Pick<RunRecord, 'command' | 'playbook' | 'adHoc' | 'settings' | 'hosts' | 'rollbackOf'>

/** A run's record while this process is the one that works on it. */
export class OpenRun {
  record: RunRecord
  readonly #lock: PidLock<null>
  readonly #events: LogWriter<RunEvent>

  static create({ settings, ...run }: NewRun): OpenRun {
    const started = new Date().toISOString()
    const extraVars = Object.entries(settings.extraVars).map(([name, value]) => [name, storable(value)] as const)
    const withheld = extraVars.filter(([name, value]) => holdsSecret(name, value)).map(([name]) => name)
    const variables = Object.entries(settings.login.variables ?? {}).filter(
      ([name, value]) => !holdsSecret(name, value),
    )
    const stored = {
      ...settings,
      extraVars: Object.fromEntries(extraVars.filter(([name]) => !withheld.includes(name))),
      login: {
        ...settings.login,
        password: undefined,
        becomePassword: undefined,
        variables: Object.fromEntries(variables),
      },
    }
    const id = idAt(started) + (run.command === 'drift' ? DRIFT_MARK : '')
    return new OpenRun({ id, ...run, settings: stored, withheld, started, status: 'running', changed: false })
  }

  constructor(record: RunRecord) {
    const attempt = takeLock(runPath(record.id, 'lock'), null)
    if ('holder' in attempt) {
      const message = `run ${record.id} is going on, in process ${attempt.holder.processes[0]?.pid}`
      const hint = `Wait for it to end, or stop it with \`nodemend abort ${record.id}\`.`
      throw new NodemendError('locked', message, { hint })
    }
    this.#lock = attempt.lock
    this.#events = new LogWriter(runPath(record.id, 'events.jsonl'), FORMAT)
    this.record = record
    this.update({})
  }

  update(fields: Partial<RunRecord>): void {
    this.record = { ...this.record, ...fields }
    writeStored(runPath(this.record.id, 'run.json'), FORMAT, this.record)
  }

  log(event: RunEvent): void {
    if (!FLEETING.includes(event.type)) this.#events.append(event)
    // Lists of runs read only the records. These are written with the run's end.
    if (event.type === 'drift') this.record.verdict = event.status
    if (event.type === 'finding' && isProblem(event)) this.record.findings = (this.record.findings ?? 0) + 1
    if (event.type === 'finding' ? event.severity === 'error' : event.type === 'drift' && isSevere(event))
      this.record.severe = true
    if (event.type === 'examined' && event.incomplete) this.record.incomplete = true
  }

  close(): void {
    this.#events.close()
    this.#lock.release()
    prune()
  }
}

export function runPath(id: string, ...parts: string[]): string {
  return statePath('runs', id, ...parts)
}

/** Newest first. Of the drift checks only the latest is listed. A record that cannot be read hides no other. */
export function listRuns(): { records: RunRecord[]; faults: ErrorData[] } {
  const ids = runIds()
  const latestCheck = ids.find(isDriftCheck)
  const faults: ErrorData[] = []
  const read = (id: string) => {
    try {
      return readRun(id) ?? []
    } catch (error) {
      faults.push(toErrorData(error))
      return []
    }
  }
  return { records: ids.filter((id) => !isDriftCheck(id) || id === latestCheck).flatMap(read), faults }
}

export function isDriftCheck(id: string): boolean {
  return id.endsWith(DRIFT_MARK)
}

/** `last` is never a run for which `passOver` is true. */
export function findRun(
  idOrLast: string,
  purpose: 'show' | 'resume' | 'abort' | 'rollback',
  passOver?: (record: RunRecord) => boolean,
): RunRecord {
  const ids = runIds()
  // A check from cron is never what an operator means by `last`, unless there is nothing else.
  const [checks, others] = [ids.filter(isDriftCheck), ids.filter((id) => !isDriftCheck(id))]
  const isGoingOn = (id: string) => lockHolder(runPath(id, 'lock')) && !isBackup(readableRun(id))
  const running = purpose === 'abort' && idOrLast === 'last' && others.find(isGoingOn)
  if (running) return findRun(running, purpose)
  for (const id of idOrLast === 'last' ? [...others, ...checks.slice(0, 1)] : ids.filter((id) => id === idOrLast)) {
    const record = readRun(id)
    if (record && (idOrLast !== 'last' || (countsAsLast(record, purpose) && !passOver?.(record)))) return record
  }
  const none = purpose === 'rollback' ? 'No stored run has changed anything' : 'There is no stored run'
  const guess = idOrLast === 'last' ? undefined : didYouMean(idOrLast, ids)
  throw new NodemendError('unknown-run', idOrLast === 'last' ? none : `There is no run \`${idOrLast}\``, {
    hint: [guess, '`nodemend runs` lists them.'].filter(Boolean).join(' '),
  })
}

export function readEvents(id: string): RunEvent[] {
  return readLog(runPath(id, 'events.jsonl'), FORMAT, parseEvent) ?? []
}

/** A rollback is never `last` for another: run twice, the second must change nothing. */
function countsAsLast(record: RunRecord, purpose: string): boolean {
  const { changed, playbook, rollbackOf, settings, status } = record
  if (purpose === 'show') return true
  if (isBackup(record)) return false
  if (purpose === 'abort') return !settings.check
  if (settings.check || rollbackOf) return false
  // An `exec` to look at a failed host cannot be resumed, and must not hide the run that can.
  if (purpose === 'resume') return Boolean(playbook.path)
  return changed || status === 'broken-off'
}

/** It leaves nothing to resume, clear or undo, and one from cron must not hide the repair that does. */
function isBackup(record: RunRecord | undefined): boolean {
  return record?.playbook.path.endsWith(`/playbooks/${BACKUP_PLAYBOOK}/main.yml`) === true && !record.changed
}

export function readRun(id: string): RunRecord | undefined {
  const record = readStored(runPath(id, 'run.json'), FORMAT, (value) =>
    value.id === id ? parseRunRecord(value) : undefined,
  )
  return record?.status === 'running' && !lockHolder(runPath(id, 'lock')) ? { ...record, status: 'broken-off' } : record
}

/** Newest first. */
export function runIds(): string[] {
  return listIfThere(statePath('runs')).filter(isRunId).reverse()
}

export function isRunId(text: string): boolean {
  return /^\d{8}-\d{6}-[\w-]+$/.test(text)
}

/** Sorts by time, to the millisecond. */
function idAt(time: string): string {
  const [date, clock, milliseconds] = time.replace(/[-:Z]/g, '').split(/[T.]/)
  return `${date}-${clock}-${Number(milliseconds).toString(36).padStart(2, '0')}${randomBytes(1).toString('hex')}`
}

function prune(): void {
  const ids = runIds()
  for (const id of ids.filter(isDriftCheck).slice(RETENTION.drift))
    rmSync(runPath(id), { recursive: true, force: true })
  const others = ids.filter((id) => !isDriftCheck(id))
  if (others.length <= RETENTION.unchanged || others.length % PRUNE_SLACK !== 0) return
  const records = others.flatMap((id) => readableRun(id) ?? [])
  const ended = records.filter(({ status }) => status === 'ok' || status === 'failed')
  const expired = [
    ...ended.filter(({ changed }) => changed).slice(RETENTION.changed),
    ...ended.filter(({ changed }) => !changed).slice(RETENTION.unchanged),
  ]
  for (const { id } of expired) rmSync(runPath(id), { recursive: true, force: true })
}

/** A record that is damaged or newer must not fail the run that has just ended. */
export function readableRun(id: string): RunRecord | undefined {
  return orUndefined(() => readRun(id))
}

/** Undefined for what JSON cannot keep, such as a vault value. */
function storable(value: unknown): unknown {
  let plain = true
  const text = JSON.stringify(value, function (this: Record<string, unknown>, key, item: unknown) {
    if (item instanceof Verbatim) plain = false
    // JSON would make 2 of 2.0; extra variables are templates.
    return this[key] instanceof WholeFloat ? `{{ ${this[key].toString()} }}` : item
  })
  return plain ? JSON.parse(text) : undefined
}

function holdsSecret(name: string, value: unknown): boolean {
  const variable = { [name]: value }
  return value === undefined || mask(variable) !== variable
}
