import { groupBy, unique } from '#lib/data.ts'
import { count, duration, listSome } from '#lib/words.ts'
import { findingIssue } from '../../drift/issues.ts'
import { STATUS_WORDS, type Issue } from '../../model/drift.ts'
import type { EventOf, Recap, RunEvent } from '../../model/events.ts'
import { uncheckedIn } from '../../model/finding.ts'
import type { RunRecord } from '../../store/history.ts'
import { groupUnverified } from '../recap.ts'
import { timeView } from './parts.ts'
import { playsView } from './tasks.ts'
import { issuesView, verdictView } from './verdict.ts'

const COLUMNS = ['ok', 'changed', 'failed', 'unreachable', 'skipped', 'rescued', 'ignored'] as const

export function runView(events: RunEvent[], record?: RunRecord) {
  const all = <Type extends RunEvent['type']>(type: Type) =>
    events.filter((event): event is EventOf<Type> => event.type === type)
  const [start, summary, verdict] = [all('run')[0], all('summary').at(-1), all('drift').at(-1)]
  const id = record?.id ?? start!.run
  const isDoctor = start?.command === 'doctor'
  const recaps = summary?.hosts ?? record?.recap ?? {}
  const ending = endingOf({
    recaps,
    check: start?.check ?? record!.settings.check,
    findings: all('finding').filter(({ severity }) => severity !== 'note').length,
    faulted: all('error').some(({ host }) => host === undefined) || summary?.resume !== undefined,
    isDoctor,
  })
  const what = record ? whatOf(record) : start!.playbook
  return {
    title: `${what} · ${id}`,
    verdict: verdict
      ? verdictView(verdict)
      : isDoctor && doctorView(start.hosts, all('finding'), all('examined').at(-1)?.checks, recaps, summary),
    headline: !verdict && {
      ...((record && stateOf(record)) ?? ending),
      title: what,
      hosts: count((start ?? record!).hosts.length, 'host'),
      time: timeView(record?.started ?? new Date(Date.now() - (summary?.milliseconds ?? 0)).toISOString()),
      took: summary && duration(summary.milliseconds),
      run: id,
    },
    dropped: events.length === 0,
    resume: summary?.resume,
    errors: all('error').map(({ host, error }) => ({ host, ...error })),
    warnings: all('warning'),
    left: summary?.left,
    unverified: groupUnverified(summary?.unverified),
    plays: playsView(events),
    recap: !verdict && !isDoctor && recapView(recaps),
  }
}

export function runRow(record: RunRecord) {
  const { id, started, ended, hosts, recap = {}, settings, command, status, findings = 0 } = record
  const isDoctor = command === 'doctor'
  const faulted = status === 'failed' && findings === 0
  return {
    id,
    command,
    what: whatOf(record),
    time: timeView(started),
    hosts: hosts.length,
    took: ended ? duration(Date.parse(ended) - Date.parse(started)) : '',
    ...(stateOf(record) ?? endingOf({ recaps: recap, check: settings.check, findings, faulted, isDoctor })),
  }
}

function whatOf({ rollbackOf, playbook }: RunRecord): string {
  return rollbackOf ? `rollback of ${rollbackOf}` : playbook.name
}

/** What only the record can tell. */
function stateOf({ status, verdict, rolledBackBy }: RunRecord) {
  if (verdict) return { status: verdict, words: STATUS_WORDS[verdict] }
  if (rolledBackBy) return { status: 'note', words: 'Rolled back' }
  if (status === 'running') return { status: 'note', words: 'Running' }
  return status === 'broken-off' ? { status: 'failed', words: 'Broken off' } : undefined
}

function endingOf(end: {
  recaps: Record<string, Recap>
  check: boolean
  findings: number
  faulted: boolean
  isDoctor: boolean
}) {
  const has = (column: keyof Recap) => Object.values(end.recaps).some((recap) => recap[column] > 0)
  if (has('failed')) return { status: 'failed', words: 'Failed' }
  if (has('unreachable')) return { status: 'unreachable', words: 'Unreachable' }
  if (end.faulted) return { status: 'failed', words: 'Not finished' }
  if (end.findings > 0) return { status: 'finding', words: 'Findings' }
  if (has('changed')) return { status: 'drift', words: end.check ? 'Would change' : 'Changed' }
  return { status: 'in-sync', words: end.isDoctor ? 'No fault found' : 'No changes' }
}

function doctorView(
  hosts: string[],
  findings: EventOf<'finding'>[],
  made: string[] | undefined,
  recaps: Record<string, Recap>,
  summary?: EventOf<'summary'>,
) {
  const unseen = hosts.filter((host) => !recaps[host] || recaps[host].failed + recaps[host].unreachable > 0)
  const gaps = uncheckedIn(summary?.unverified ?? [])
  const issues: Issue[] = [
    ...unseen.map((host) => ({ key: host, kind: 'unreachable' as const, host, title: 'could not be examined' })),
    ...findings.map(findingIssue),
  ]
  const isMade = (host: string, name: string) => !gaps.some((gap) => gap.host === host && gap.check === name)
  // A run that has not recorded its checks shows those that it names.
  const names = made ?? unique([...findings, ...gaps].map(({ check }) => check))
  const checks = names.map((name) => ({ name, hosts: hosts.filter((host) => isMade(host, name)) }))
  return issuesView({ hosts, checks, issues })
}

function recapView(recaps: Record<string, Recap>) {
  const entries = Object.entries(recaps)
  const columns = COLUMNS.filter((column, index) => index < 4 || entries.some(([, recap]) => recap[column] > 0))
  const rows = groupBy(entries, ([, recap]) => JSON.stringify(recap)).map((group) => ({
    hosts: listSome(group.map(([host]) => host)),
    cells: columns.map((column) => ({ column, amount: group[0]![1][column] })),
  }))
  return rows.length > 0 && { columns, rows }
}
