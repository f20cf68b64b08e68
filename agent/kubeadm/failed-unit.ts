import { setTimeout as sleep } from 'node:timers/promises'
import type { Host } from '../api/host.ts'
import { readJournal, type JournalEntry } from '../os/journal.ts'
import { showUnit } from '../os/systemd.ts'
import { LONG_RUN_MS, provenAt, type LastRun } from './run-end.ts'
import { startOf } from './running-service.ts'

/** A panic's cause is above the stacks of all its threads. */
const LOG_LINES = 5000
const MOST_FAILURES = 20_000
const LONGEST_WAIT_MS = 2500
const RESTARTS_OF_A_LOOP = 3
/** Failures that are further apart than this, and than a run lasts, are not one series. */
const PAUSE_MS = 60_000

const FAILED = /Failed with result '(.+)'/
const ENDED = /Failed with result|Deactivated successfully|Succeeded\.|^Stopped /
const EXITED = /(?:Main|Control) process exited, code=(\w+),? status=(\d+)(?:\/(\w+))?/
const GAVE_UP = /Start request repeated too quickly/
/** What systemd says of every failing unit. */
const ROUTINE =
  /^(?:Start|Stop)(?:ed|p?ing) |^Failed to start |Scheduled restart|Consumed |process exited|with result|control group|compat systemd cgroup|[Ll]eft-over process|unclean termination|remains running after/

export async function lastRunOfUnit(host: Host, service: string): Promise<LastRun | undefined> {
  const unit = `${service}.service`
  const state = await showUnit(host, unit)
  const isUp = /^(?:active|reloading)$/.test(state.ActiveState!)
  const restarts = Number(state.NRestarts ?? 0)
  if (state.ActiveState === 'inactive' || state.ActiveState === 'deactivating') return undefined
  if (state.Result === 'success' && (restarts === 0 || (isUp && Date.now() - startOf(state) > LONG_RUN_MS)))
    return undefined
  const [entries, warnings] = await Promise.all([
    readJournal(host, LOG_LINES, '--unit', unit),
    readJournal(host, MOST_FAILURES, '--unit', unit, '--priority=warning', '_PID=1'),
  ])
  const run = lastFailureIn(entries)
  if (!run) return undefined
  if (isUp) {
    const wait = provenAt(run, startOf(state)) - Date.now()
    const isOver = wait > LONGEST_WAIT_MS ? restarts < RESTARTS_OF_A_LOOP : await outlives(host, unit, state, wait)
    if (isOver) return undefined
  }
  return { ...run, log: `journalctl -u ${service}`, since: firstOfSeries(warnings, run), restarts, runsAgain: isUp }
}

/** systemd calls a service active as soon as it has forked, however soon it fails again. */
async function outlives(host: Host, unit: string, { MainPID }: Record<string, string>, wait: number): Promise<boolean> {
  if (wait <= 0) return true
  await sleep(wait)
  return (await showUnit(host, unit)).MainPID === MainPID
}

export function lastFailureIn(
  entries: JournalEntry[],
): Pick<LastRun, 'lines' | 'end' | 'started' | 'ended'> | undefined {
  const runs: JournalEntry[][] = [[]]
  for (const entry of entries) {
    runs.at(-1)!.push(entry)
    if (entry.isSystemd && ENDED.test(entry.text)) runs.push([])
  }
  const saidIn = (run: JournalEntry[], pattern: RegExp) =>
    run.flatMap(({ isSystemd, text }) => (isSystemd && pattern.test(text) ? [pattern.exec(text)!] : [])).at(-1)
  const run = runs.findLast((each) => saidIn(each, FAILED) && !saidIn(each, GAVE_UP))
  if (!run) return undefined
  const [, code, status, name] = saidIn(run, EXITED) ?? []
  const result = saidIn(run, FAILED)![1]
  const exit = code === 'exited' ? `exited with status ${status}` : `was killed by SIG${name}`
  return {
    lines: run.flatMap(({ text }) => (ROUTINE.test(text) ? [] : text.split('\n'))),
    end: code && /^(?:exit-code|signal|core-dump)$/.test(result!) ? exit : `failed with the result "${result}"`,
    started: (run.find(({ isSystemd, text }) => isSystemd && text.startsWith('Start')) ?? run[0]!).time,
    ended: run.at(-1)!.time,
  }
}

export function firstOfSeries(entries: JournalEntry[], last: Pick<LastRun, 'started' | 'ended'>): number {
  const longestGap = PAUSE_MS + 2 * (last.ended - last.started)
  const failures = entries.filter(({ text }) => FAILED.test(text)).map(({ time }) => time)
  return failures.reduceRight((since, time) => (since - time < longestGap ? Math.min(since, time) : since), last.ended)
}
