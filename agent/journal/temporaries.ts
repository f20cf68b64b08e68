import { isDeepStrictEqual } from 'node:util'
import { isError } from '#lib/errors.ts'
import type { ChangeReport } from '#protocol/change.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { describeChange } from './apply.ts'
import { handlerFor, loadHandlers } from './handlers.ts'
import type { Entry, Journal } from './journal.ts'
import { observeNow } from './undo.ts'

export function temporariesOf(journal: Journal, block?: string): Entry[] {
  return journal.entries.filter(
    ({ change, undone, step }) => change.temporary && !undone && (block === undefined || step.block === block),
  )
}

/** Undoes temporary changes, newest first. One that fails does not keep the others in place. */
export async function releaseTemporaries(
  journal: Journal,
  block: string | undefined,
  hostFor: (user: string | undefined) => Promise<WritableHost>,
): Promise<ChangeReport[]> {
  const reports: ChangeReport[] = []
  const errors: unknown[] = []
  const entries = temporariesOf(journal, block).reverse()
  await loadHandlers(entries.map(({ change }) => change))
  for (const entry of entries) {
    try {
      reports.push(...(await release(entry, journal, await hostFor(entry.user))))
      journal.markUndone(entry.id)
    } catch (error) {
      errors.push(error)
    }
  }
  if (errors.length > 0) throw errors[0]
  return reports
}

async function release(entry: Entry, journal: Journal, host: WritableHost): Promise<ChangeReport[]> {
  if (!entry.outcome) handlerFor(entry.change).tidy?.(entry.change, host)
  if (entry.before && isDeepStrictEqual(await observeNow(entry, host), entry.before)) return []
  const reports: ChangeReport[] = []
  for (const inverse of entry.inverse ?? []) {
    const change = await journal.load(inverse)
    try {
      const report = await describeChange(change, host)
      await handlerFor(change).apply(change, host)
      if (!entry.change.bookkeeping) reports.push({ ...report, inWords: entry.change.inWords, irreversible: undefined })
    } catch (error) {
      // Someone else has set it since, so it is theirs now.
      if (!isError(error, 'conflict')) throw error
    }
  }
  return reports
}
