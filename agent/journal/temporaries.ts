import { isDeepStrictEqual } from 'node:util'
import type { ChangeReport } from '../../protocol/change.ts'
import { isError } from '../../protocol/errors.ts'
import type { Machine } from '../host/host.ts'
import { describeChange } from './apply.ts'
import type { Entry, Journal } from './journal.ts'
import { kindOf } from './kinds/index.ts'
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
  machineFor: (user: string | undefined) => Promise<Machine>,
): Promise<ChangeReport[]> {
  const reports: ChangeReport[] = []
  const errors: unknown[] = []
  for (const entry of temporariesOf(journal, block).reverse()) {
    try {
      reports.push(...(await release(entry, journal, await machineFor(entry.user))))
      journal.markUndone(entry.id)
    } catch (error) {
      errors.push(error)
    }
  }
  if (errors.length > 0) throw errors[0]
  return reports
}

async function release(entry: Entry, journal: Journal, machine: Machine): Promise<ChangeReport[]> {
  if (!entry.outcome) kindOf(entry.change).tidy?.(entry.change, machine)
  if (entry.before && isDeepStrictEqual(await observeNow(entry, machine), entry.before)) return []
  const reports: ChangeReport[] = []
  for (const change of (entry.inverse ?? []).map((inverse) => journal.load(inverse))) {
    const report = await describeChange(change, machine)
    try {
      await kindOf(change).apply(change, machine)
    } catch (error) {
      // Someone else has set it since, so it is theirs now.
      if (isError(error, 'conflict')) continue
      throw error
    }
    if (!entry.change.bookkeeping) reports.push({ ...report, irreversible: undefined })
  }
  return reports
}
