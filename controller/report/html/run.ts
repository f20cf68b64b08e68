import { count, duration } from '#lib/words.ts'
import type { RunEvent } from '../../model/events.ts'
import type { RunRecord } from '../../store/history.ts'
import { attemptsOf, eventsOf, withoutStaleOffers } from '../model/attempts.ts'
import { asOfNow, NOT_FINISHED, storedEnding } from '../model/ending.ts'
import { certificatesView } from './certificates.ts'
import { diagnosisView } from './diagnosis.ts'
import { timeView } from './parts.ts'
import { playbookView } from './playbook.ts'
import { tasksView } from './tasks.ts'
import { verdictView } from './verdict.ts'

/** The page of a run. That of `--report` has no record, and knows nothing of what came later. */
export function runView(all: RunEvent[], record?: RunRecord) {
  const attempts = attemptsOf(record ? withoutStaleOffers(all, record) : all)
  const events = attempts.at(-1)!
  const [start, summary] = [eventsOf(events, 'run')[0], eventsOf(events, 'summary')[0]]
  const { command, hosts } = record ?? start!
  const [run, title] = record ? [record.id, whatOf(record)] : [start!.run, start!.playbook]
  const body = bodyOf(command, events)
  const { ending, facts } = body
  const known = record && { ...record, resumed: record.resumed ?? resumedIn(attempts) }
  const started =
    record?.started ?? start!.from?.made ?? new Date(Date.now() - (summary?.milliseconds ?? 0)).toISOString()
  const tasks = attempts.map((each, index) => tasksView(each, `task-${index}`))
  return {
    title: `${title} · ${run}`,
    headline: {
      ...(known ? (start ? asOfNow(ending, known) : storedEnding(known)) : ending),
      facts,
      title,
      hosts: count(hosts.length, 'host'),
      time: timeView(started),
      took: summary && duration(summary.milliseconds),
      run,
    },
    ...body,
    dropped: command === 'drift' && all.length === 0,
    // doctor has an entry for a host's error.
    errors: errorsIn(events).filter(({ host }) => command !== 'doctor' || host === undefined),
    warnings: eventsOf(events, 'warning'),
    resume: summary ? summary.resume : record && resumeOfKilled(record),
    related: record && relatedRuns(record),
    failures: command !== 'drift' && tasks.at(-1)!.failures,
    attempts: tasks.map(({ plays }, index) => {
      const isEarlier = index < attempts.length - 1
      return { plays, number: attempts.length > 1 && index + 1, errors: isEarlier && errorsIn(attempts[index]!) }
    }),
  }
}

export function runRow(record: RunRecord) {
  const { id, started, ended, hosts, command, rollbackOf } = record
  const what = whatOf(record)
  return {
    id,
    what,
    command: command !== what && !rollbackOf && command,
    time: timeView(started),
    hosts: hosts.length,
    took: ended ? duration(Date.parse(ended) - Date.parse(started)) : '',
    ...storedEnding(record),
  }
}

export function errorsIn(events: RunEvent[]) {
  return eventsOf(events, 'error').map(({ host, error }) => ({ host, ...error }))
}

function bodyOf(command: string, events: RunEvent[]) {
  if (command === 'doctor') return diagnosisView(events)
  if (command !== 'drift') return playbookView(events)
  const report = eventsOf(events, 'drift')[0]
  const verdict = report && { ...verdictView(report), certificates: certificatesView(report.certificates) }
  return { ending: NOT_FINISHED, facts: '', ...verdict }
}

function whatOf({ rollbackOf, playbook }: RunRecord): string {
  return rollbackOf ? `rollback of ${playbook.name}` : playbook.name
}

/** Earlier releases did not note a resume in the record. */
function resumedIn(attempts: RunEvent[][]): RunRecord['resumed'] {
  const before = attempts.at(-2)
  if (!before) return undefined
  if (eventsOf(before, 'summary').length === 0) return 'broken-off'
  return playbookView(before).ending.outcome === 'failed' ? 'failed' : undefined
}

/** A run that was killed had no time to say how it goes on. */
function resumeOfKilled({ id, command, status, settings, rolledBackBy, continuedBy }: RunRecord): string | false {
  const isOpen = command === 'run' && status === 'broken-off' && !settings.check && !rolledBackBy && !continuedBy
  return isOpen && `nodemend resume ${id}`
}

function relatedRuns({ rollbackOf, rolledBackBy, continuedBy }: RunRecord) {
  const relations = {
    'It undoes the run': rollbackOf,
    'It was resumed as': continuedBy,
    'Its rollback is': rolledBackBy,
  }
  return Object.entries(relations).flatMap(([words, id]) => (id ? { words, id } : []))
}
