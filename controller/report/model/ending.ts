// How a run has ended, for the terminal's last line, the lists of runs and a page's headline.
import { count } from '#lib/words.ts'
import { STATUS_WORDS, type Status } from '../../model/drift.ts'
import type { Recap, RunEvent } from '../../model/events.ts'
import { readableRun, type RunRecord } from '../../store/history.ts'
import type { Style } from '../text.ts'

/** What the list of runs can be narrowed to. */
export const OUTCOMES = { failed: 'Failed', found: 'Found something', changed: 'Changed', ok: 'All well' }

export interface Ending {
  words: string
  tone: Style
  /** None while it goes on. */
  outcome?: keyof typeof OUTCOMES
}

type Recaps = Record<string, Recap>

export const NOT_FINISHED: Ending = { words: 'Not finished', tone: 'red', outcome: 'failed' }
export const FINDINGS = 'Findings'

const VERDICTS: Record<Status, Omit<Ending, 'words'>> = {
  failed: { tone: 'red', outcome: 'failed' },
  unreachable: { tone: 'red', outcome: 'failed' },
  drift: { tone: 'yellow', outcome: 'found' },
  finding: { tone: 'yellow', outcome: 'found' },
  unknown: { tone: 'magenta', outcome: 'found' },
  partial: { tone: 'magenta', outcome: 'ok' },
  'in-sync': { tone: 'green', outcome: 'ok' },
}

/** What a run's counts do not show: an error outside any task, and the steps that could not be previewed. */
export function doubtsIn(events: RunEvent[]): { faulted: boolean; unknown: number } {
  return {
    faulted: events.some((event) => event.type === 'error' || (event.type === 'summary' && event.resume !== undefined)),
    unknown: events.filter((event) => event.type === 'result' && event.unknown).length,
  }
}

export function playbookEnding(recaps: Recaps, { check, faulted }: { check: boolean; faulted: boolean }): Ending {
  const ending = (words: string, tone: Style, outcome: Ending['outcome']) => {
    return { words: check ? `Dry run, ${words.toLowerCase()}` : words, tone, outcome }
  }
  if (having(recaps, 'failed')) return ending('Failed', 'red', 'failed')
  if (having(recaps, 'unreachable')) return ending('Unreachable', 'red', 'failed')
  if (faulted) return ending(NOT_FINISHED.words, 'red', 'failed')
  if (Object.keys(recaps).length === 0) return ending('Nothing ran', 'yellow', 'ok')
  if (having(recaps, 'changed'))
    return check ? ending('Would change', 'yellow', 'found') : ending('Changed', 'yellow', 'changed')
  // The counts do not say whether every step could be previewed.
  return { words: check ? 'Dry run' : 'No changes', tone: 'green', outcome: 'ok' }
}

/** "1 host failed, 2 hosts would change" */
export function playbookFacts(recaps: Recaps, { check, unknown }: { check: boolean; unknown: number }): string {
  const hosts = (key: keyof Recap, words: string) =>
    having(recaps, key) > 0 && `${count(having(recaps, key), 'host')} ${words}`
  return [
    hosts('failed', 'failed'),
    hosts('unreachable', 'unreachable'),
    hosts('changed', check ? 'would change' : 'changed'),
    check && unknown > 0 && `${count(unknown, 'step')} could not be previewed`,
  ]
    .filter(Boolean)
    .join(', ')
}

export function doctorEnding(
  recaps: Recaps,
  found: Pick<RunRecord, 'findings' | 'severe' | 'incomplete'> & { faulted: boolean },
): Ending {
  if (found.incomplete) return { words: 'Incomplete', tone: 'red', outcome: 'failed' }
  if (found.findings && found.faulted) return { ...NOT_FINISHED, words: FINDINGS }
  if (found.findings) return { words: FINDINGS, tone: found.severe ? 'red' : 'yellow', outcome: 'found' }
  if (found.faulted) return NOT_FINISHED
  const words = having(recaps, 'skipped') ? 'No fault found in what could be checked' : 'No fault found'
  return { words, tone: 'green', outcome: 'ok' }
}

/** `severe` says that one of its findings is an error. */
export function driftEnding(status: Status, severe = false): Ending {
  return { words: STATUS_WORDS[status], ...VERDICTS[status], ...(severe && { tone: 'red' }) }
}

/** From the record alone, so that a list need read no events. */
export function storedEnding(record: RunRecord): Ending {
  const { command, status, recap = {}, verdict, settings, severe } = record
  const faulted = status !== 'ok'
  if (verdict) return driftEnding(verdict, severe)
  if (command === 'doctor') return asOfNow(doctorEnding(recap, { ...record, faulted }), record)
  return asOfNow(command === 'drift' ? NOT_FINISHED : playbookEnding(recap, { ...settings, faulted }), record)
}

/** Adds what only the record knows: that the run has no end, or has been resumed or rolled back. */
export function asOfNow(last: Ending, record: RunRecord): Ending {
  const { status, ended, resumed, continuedBy, rolledBackBy } = record
  if (status === 'running') return { words: 'Running', tone: 'cyan' }
  const own: Ending = !ended
    ? { ...NOT_FINISHED, words: 'Broken off' }
    : resumed && status === 'ok'
      ? {
          words: `${resumed === 'failed' ? 'Failed' : 'Broken off'}, resumed and done`,
          tone: 'cyan',
          outcome: 'failed',
        }
      : last
  const then = (words: string, tone: Style = 'cyan') => ({ ...own, words: `${own.words}, ${words}`, tone })
  if (!rolledBackBy) return continuedBy ? then('resumed as a new run') : own
  // The record names its rollback from the moment that it begins.
  const rollback = readableRun(rolledBackBy)?.status ?? 'ok'
  if (rollback === 'running') return then('being rolled back')
  return rollback === 'ok' ? then('rolled back') : { ...then('rollback not finished', 'red'), outcome: 'failed' }
}

function having(recaps: Recaps, key: keyof Recap): number {
  return Object.values(recaps).filter((recap) => recap[key] > 0).length
}
