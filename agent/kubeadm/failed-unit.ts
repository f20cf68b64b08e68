import { setTimeout as sleep } from 'node:timers/promises'
import type { Host } from '../api/host.ts'
import { readJournal, type JournalEntry } from '../os/journal.ts'
import { showUnit } from '../os/systemd.ts'
import { LONG_RUN_MS, provenAt, WATCH_MS, type LastRun } from './run-end.ts'
import { startOf } from './running-service.ts'

/** A panic's cause is above the stacks of all its threads. */
const LOG_LINES = 5000
const MOST_FAILURES = 20_000
const RESTARTS_OF_A_LOOP = 3
const SLACK_MS = 2000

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
  const proven = provenAt(run, startOf(state))
  const runsAgain = isUp && (await staysUp(host, state.MainPID!, Math.min(proven, Date.now() + WATCH_MS)))
  if (runsAgain && (Date.now() >= proven || restarts < RESTARTS_OF_A_LOOP)) return undefined
  return { ...run, log: `journalctl -u ${service}`, since: firstOfSeries(warnings) ?? run.ended, restarts, runsAgain }
}

/** systemd calls a service active as soon as it has forked, however soon it fails again. */
async function staysUp({ files }: Host, pid: string, until: number): Promise<boolean> {
  while (files.stat(`/proc/${pid}`)) {
    if (Date.now() >= until) return true
    await sleep(100)
  }
  return false
}

export function lastFailureIn(
  entries: JournalEntry[],
): Pick<LastRun, 'lines' | 'end' | 'wasStopped' | 'started' | 'ended'> | undefined {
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
    wasStopped: /^(?:timeout|watchdog)$/.test(result!) || (result === 'signal' && name === 'KILL'),
    started: (run.find(({ isSystemd, text }) => isSystemd && text.startsWith('Start')) ?? run[0]!).time,
    ended: run.at(-1)!.time,
  }
}

/** A series keeps about the pace of its last two failures. */
export function firstOfSeries(entries: JournalEntry[]): number | undefined {
  const failures = entries.filter(({ text }) => FAILED.test(text)).map(({ time }) => time)
  const pace = failures.at(-1)! - failures.at(-2)!
  const longestGap = Math.min(2 * pace + SLACK_MS, LONG_RUN_MS)
  return failures.findLast((time, index) => !(time - failures[index - 1]! < longestGap))
}
