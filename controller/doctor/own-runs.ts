// What this machine knows of the runs that hosts name.
import { unique } from '#lib/data.ts'
import { readableRun } from '../store/history.ts'

export interface OwnRuns {
  /** Whether it went on while the hosts were asked. Undefined for a run that was started elsewhere. */
  isAlive: (run: string) => boolean | undefined
}

const RUN_ID = /\b\d{8}-\d{6}-[\w-]+/g

/** Whether each was going on at `since` or later. */
export function ownRunsNamedIn(facts: unknown, since: string): Record<string, boolean> {
  const records = unique(JSON.stringify(facts).match(RUN_ID) ?? []).flatMap((id) => readableRun(id) ?? [])
  return Object.fromEntries(records.map(({ id, status, ended = '' }) => [id, status === 'running' || ended >= since]))
}
