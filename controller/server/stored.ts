// What the pages and the API read from the state folder.
import { errnoOf, isError, messageWithPlace, NodemendError } from '#lib/errors.ts'
import { readHistory, readVerdict, watchNames } from '../drift/store.ts'
import { STATUSES, type DriftReport, type Point } from '../model/drift.ts'
import { isDriftCheck, readRun, runIds, type RunRecord } from '../store/history.ts'

const PAGE_SIZE = 50
/** Longer than any schedule's interval. */
const ABANDONED_AFTER = 25 * 3_600_000

export interface RunQuery {
  /** Only runs older than this one. */
  before?: string
  kind?: 'all' | 'runs' | 'checks'
  limit?: number
}

/** Reads only the records on the page, however many are stored. */
export function pageOfRuns({ before, kind = 'all', limit = PAGE_SIZE }: RunQuery) {
  const ofKind = runIds().filter((id) => kind === 'all' || isDriftCheck(id) === (kind === 'checks'))
  const older = before === undefined ? ofKind : ofKind.filter((id) => id < before)
  const ids = older.slice(0, limit)
  const faults: string[] = []
  return {
    runs: ids.flatMap((id) => collectErrors(faults, () => readRun(id)) ?? []),
    faults,
    total: ofKind.length,
    next: older.length > limit ? ids.at(-1) : undefined,
  }
}

/** The id is looked up among the stored ones, so no path is made from what a request says. */
export function requireRun(id: string): RunRecord {
  const record = runIds().includes(id) ? readRun(id) : undefined
  if (record) return record
  throw new NodemendError('unknown-run', 'There is no such run.', { hint: 'It may have been dropped for its age.' })
}

export function requireVerdict(name: string): DriftReport {
  const verdict = watchNames().includes(name) ? readVerdict(name) : undefined
  if (verdict) return verdict
  throw new NodemendError('unknown-run', 'There is no drift check of that name.')
}

/**
 * Each watch's latest, the worst first, but those that are no longer checked come last. One that cannot be read does not
 * hide the others.
 */
export function latestVerdicts(): { verdicts: DriftReport[]; faults: string[]; unreadable: string[] } {
  const faults: string[] = []
  const unreadable: string[] = []
  const verdicts = watchNames().flatMap((name) => {
    try {
      return readVerdict(name) ?? []
    } catch (error) {
      faults.push(`${name}: ${messageWithPlace(error)}`)
      unreadable.push(name)
      return []
    }
  })
  const order = [...STATUSES, 'abandoned']
  const rank = ({ status, time }: DriftReport) =>
    order.indexOf(Date.now() - Date.parse(time) > ABANDONED_AFTER ? 'abandoned' : status)
  return { verdicts: verdicts.sort((a, b) => rank(a) - rank(b) || b.time.localeCompare(a.time)), faults, unreadable }
}

/** What can be read of a watch's history. */
export function readDriftHistory(name: string): { history: Point[]; faults: string[] } {
  const faults: string[] = []
  const { points = [], fault } = collectErrors(faults, () => readHistory(name)) ?? {}
  return { history: points, faults: fault ? [fault.message] : faults }
}

/** Undefined, and one more fault, if a stored file cannot be read. */
export function collectErrors<T>(faults: string[], read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (!isError(error, 'unreadable-file', 'newer-format') && !errnoOf(error)) throw error
    faults.push(messageWithPlace(error))
    return undefined
  }
}

/** A record without its settings, which say how to log in. */
export function publicRecord({ settings, withheld, ...record }: RunRecord) {
  return { ...record, check: settings.check }
}
