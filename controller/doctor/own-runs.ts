// What this machine knows of the runs that hosts name.
import { readableRun } from '../run/history.ts'

export interface OwnRuns {
  /** Whether it went on while the hosts were asked. Undefined for a run that was started elsewhere. */
  isAlive: (run: string) => boolean | undefined
}

export const NO_RUNS: OwnRuns = { isAlive: () => undefined }

/** `since` is when the first host was asked. */
export function ownRuns(since: Date): OwnRuns {
  return {
    isAlive(run) {
      const record = isRunId(run) ? readableRun(run) : undefined
      return record && (record.status === 'running' || (record.ended ?? '') >= since.toISOString())
    },
  }
}

export function isRunId(text: string): boolean {
  return /^\w[\w.-]*$/.test(text)
}
