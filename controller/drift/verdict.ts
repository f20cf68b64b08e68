import { count } from '../report/text.ts'
import { mask } from '../secrets.ts'
import { KINDS, type Issue, type Kind, type StandingIssue, type Status, type Survey, type Verdict } from './model.ts'

type Occasion = Pick<Verdict, 'watch' | 'title' | 'run' | 'time' | 'milliseconds' | 'hosts'>

/** Dates each issue, and says what is new or resolved since `previous`. */
export function judge(occasion: Occasion, surveys: Survey[], previous?: Verdict): Verdict {
  const found = new Map(surveys.flatMap(({ issues }) => issues).map((issue) => [issue.key, issue]))
  const before = new Map(previous?.issues.map((issue) => [issue.key, issue]))
  const blind = new Set([...found.values()].filter(({ blinding }) => blinding).map(placeOf))
  const isBlind = (issue: Issue) => blind.has(placeOf(issue)) || blind.has(placeOf({ host: issue.host }))
  const watched = new Set([...occasion.hosts, ...[...found.values()].map(({ host }) => host)])
  const gone = [...before.values()]
    .filter(({ key, host }) => !found.has(key) && watched.has(host))
    .map((issue) => ({ ...issue, news: undefined }))
  const stands = (issue: Issue) => isBlind(issue) && !issue.blinding
  const issues = [
    ...[...found.values()].map((issue) => dated(issue, before.get(issue.key), occasion.time)),
    ...gone.filter(stands).map((issue) => ({ ...issue, stale: true })),
  ].sort(worstFirst)

  const certificates = surveys.flatMap((survey) => survey.certificates)
  const seen = new Set(certificates.map(({ host }) => host))
  const unseen = previous?.certificates.filter(({ host }) => !seen.has(host) && blind.has(placeOf({ host }))) ?? []
  return {
    ...occasion,
    status: issues.length === 0 && surveys.some(({ partial }) => partial) ? 'partial' : statusOf(issues),
    checks: surveys.flatMap(({ checks }) => checks),
    issues,
    resolved: gone.filter((issue) => !stands(issue)),
    uncompared: surveys.flatMap(({ uncompared = [] }) => uncompared),
    certificates: [...certificates, ...unseen],
  }
}

export function statusOf(issues: Issue[]): Status {
  return KINDS.find((kind) => issues.some((issue) => issue.kind === kind)) ?? 'in-sync'
}

export function countsOf(issues: Issue[]): Partial<Record<Kind, number>> {
  const counts: Partial<Record<Kind, number>> = {}
  for (const { kind } of issues) counts[kind] = (counts[kind] ?? 0) + 1
  return counts
}

/** "1 host unreachable, 2 drifts" */
export function describeCounts({ failed, unreachable, drift, finding, unknown }: ReturnType<typeof countsOf>): string {
  return [
    failed && count(failed, 'failure'),
    unreachable && `${count(unreachable, 'host')} unreachable`,
    drift && count(drift, 'drift'),
    finding && count(finding, 'finding'),
    unknown && `${unknown} unknown`,
  ]
    .filter(Boolean)
    .join(', ')
}

/** "2 of 3 hosts in sync" */
export function describeHosts({ hosts, issues, uncompared = [], status }: Verdict): string {
  const affected = new Set(issues.map(({ host }) => host))
  const well = hosts.filter((host) => !affected.has(host)).length
  const word = status === 'partial' || (issues.length > 0 && uncompared.length > 0) ? 'with no issue' : 'in sync'
  return `${well} of ${count(hosts.length, 'host')} ${word}`
}

export function worstFirst(a: Issue, b: Issue): number {
  return (
    KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
    Number(b.severity === 'error') - Number(a.severity === 'error') ||
    a.host.localeCompare(b.host, 'en', { numeric: true })
  )
}

function dated(issue: Issue, earlier: StandingIssue | undefined, time: string): StandingIssue {
  const { key, kind, digest } = issue
  const news = earlier ? (earlier.digest === digest ? undefined : 'changed') : 'new'
  return { ...mask(issue), key, kind, digest, since: earlier?.since ?? time, news }
}

function placeOf({ host, check }: Pick<Issue, 'host' | 'check'>): string {
  return JSON.stringify([host, check])
}
