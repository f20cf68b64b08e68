// What the pages and the API read from the state folder.
import { errnoOf, isError, messageWithPlace, NodemendError } from '#lib/errors.ts'
import { readHistory, readVerdict, watchNames } from '../drift/store.ts'
import type { DriftReport, Point } from '../model/drift.ts'
import { storedEnding, type Ending } from '../report/model/ending.ts'
import { isDriftCheck, readRun, runIds, type RunRecord } from '../store/history.ts'

const PAGE_SIZE = 50

export interface RunQuery {
  /** Only runs older than this one. */
  before?: string
  kind?: 'all' | 'runs' | 'checks'
  outcome?: 'any' | Ending['outcome']
  limit?: number
}

/** Reads only as many records as it takes to fill the page, however many are stored. */
export function pageOfRuns({ before, kind = 'all', outcome = 'any', limit = PAGE_SIZE }: RunQuery) {
  const ofKind = runIds().filter((id) => kind === 'all' || isDriftCheck(id) === (kind === 'checks'))
  const faults: string[] = []
  const runs: RunRecord[] = []
  const older = ofKind.filter((id) => before === undefined || id < before)
  let seen = 0
  while (seen < older.length && runs.length + faults.length < limit) {
    const id = older[seen++]!
    const record = collectErrors(faults, () => readRun(id))
    if (record && (outcome === 'any' || storedEnding(record).outcome === outcome)) runs.push(record)
  }
  return { runs, faults, total: ofKind.length, next: seen < older.length ? older[seen - 1] : undefined }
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
