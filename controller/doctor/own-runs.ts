// What this machine knows of the runs that hosts name.
import { isSafeRunId } from '#protocol/run-id.ts'
import { readableRun } from '../store/history.ts'

export interface OwnRuns {
  /** Whether it went on while the hosts were asked. Undefined for a run that was started elsewhere. */
  isAlive: (run: string) => boolean | undefined
}

/** `since` is when the first host was asked. */
export function ownRuns(since: Date): OwnRuns {
  return {
    isAlive(run) {
      const record = isSafeRunId(run) ? readableRun(run) : undefined
      return record && (record.status === 'running' || (record.ended ?? '') >= since.toISOString())
    },
  }
}
