import { messageOf, NodemendError } from '../../protocol/errors.ts'
import { KINDS, type Verdict } from '../drift/model.ts'
import { readVerdict, watchNames } from '../drift/store.ts'
import { isDriftCheck, readableRun, runIds, type RunRecord } from '../run/history.ts'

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
  return {
    runs: ids.flatMap((id) => readableRun(id) ?? []),
    total: ofKind.length,
    next: older.length > limit ? ids.at(-1) : undefined,
  }
}

/** The id is looked up among the stored ones, so no path is made from what a request says. */
export function requireRun(id: string): RunRecord {
  const record = runIds().includes(id) ? readableRun(id) : undefined
  if (record) return record
  throw new NodemendError('unknown-run', 'There is no such run.', { hint: 'It may have been dropped for its age.' })
}

export function requireVerdict(name: string): Verdict {
  const verdict = watchNames().includes(name) ? readVerdict(name) : undefined
  if (verdict) return verdict
  throw new NodemendError('unknown-run', 'There is no drift check of that name.')
}

/**
 * Each watch's latest, the worst first, but those that are no longer checked come last. One that cannot be read does not
 * hide the others.
 */
export function latestVerdicts(): { verdicts: Verdict[]; faults: string[] } {
  const faults: string[] = []
  const verdicts = watchNames().flatMap((name) => {
    try {
      return readVerdict(name) ?? []
    } catch (error) {
      faults.push(`${name}: ${messageOf(error)}`)
      return []
    }
  })
  const order = [...KINDS, 'in-sync', 'abandoned']
  const rank = ({ status, time }: Verdict) =>
    order.indexOf(Date.now() - Date.parse(time) > ABANDONED_AFTER ? 'abandoned' : status)
  return { verdicts: verdicts.sort((a, b) => rank(a) - rank(b) || b.time.localeCompare(a.time)), faults }
}

/** A record without its settings, which say how to log in. */
export function publicRecord({ settings, withheld, ...record }: RunRecord) {
  return { ...record, check: settings.check }
}
