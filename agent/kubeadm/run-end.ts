/** Times are milliseconds since 1970. */
export interface LastRun {
  /** What it wrote, from its start, or the end of that if it is long. */
  lines: string[]
  /** Where a person finds them: a path, or a command. */
  log: string
  /** Completes "it": "exited with status 1". */
  end: string
  /** It was asked or made to end, and not for lack of memory. */
  wasStopped: boolean
  started: number
  ended: number
  /** The first failure of the series. */
  since: number
  restarts: number
  /** It has been started again, and has not yet outlived that run. */
  runsAgain: boolean
}

/** What has run for this long does not keep restarting. */
export const LONG_RUN_MS = 600_000
/** How long a reader watches what has just been started again, to see whether it fails again. */
export const WATCH_MS = 2500

/** When a run that began at `restarted` has outlived the failed one, so that the fault is over. */
export function provenAt({ started, ended }: Pick<LastRun, 'started' | 'ended'>, restarted: number): number {
  return restarted + (ended - started) * 1.25 + 2000
}
