import { count } from '#lib/words.ts'
import { KINDS } from '../model/drift.ts'
import type { DriftReport, DriftScan, Issue, Kind, StandingIssue, Status } from '../model/drift.ts'
import { mask } from '../secrets/index.ts'

type ReportHeader = Pick<DriftReport, 'watch' | 'title' | 'run' | 'time' | 'milliseconds' | 'hosts'>

/** Dates each issue, and says what is new or resolved since `previous`. */
export function buildReport(header: ReportHeader, scans: DriftScan[], previous?: DriftReport): DriftReport {
  const found = new Map(scans.flatMap(({ issues }) => issues).map((issue) => [issue.key, issue]))
  const before = new Map(previous?.issues.map((issue) => [issue.key, issue]))
  const blind = new Set([...found.values()].filter(({ blinding }) => blinding).map(placeOf))
  const isBlind = (issue: Issue) => blind.has(placeOf(issue)) || blind.has(placeOf({ host: issue.host }))
  const watched = new Set([...header.hosts, ...[...found.values()].map(({ host }) => host)])
  const gone = [...before.values()]
    .filter(({ key, host }) => !found.has(key) && watched.has(host))
    .map((issue) => ({ ...issue, news: undefined }))
  const stands = (issue: Issue) => isBlind(issue) && !issue.blinding
  const issues = [
    ...[...found.values()].map((issue) => dated(issue, before.get(issue.key), header.time)),
    ...gone.filter(stands).map((issue) => ({ ...issue, stale: true })),
  ].sort(worstFirst)

  const certificates = scans.flatMap((scan) => scan.certificates)
  const seen = new Set(certificates.map(({ host }) => host))
  const unseen = previous?.certificates.filter(({ host }) => !seen.has(host) && blind.has(placeOf({ host }))) ?? []
  return {
    ...header,
    status: issues.length === 0 && scans.some(({ partial }) => partial) ? 'partial' : statusOf(issues),
    checks: scans.flatMap(({ checks }) => checks),
    issues,
    resolved: gone.filter((issue) => !stands(issue)),
    uncompared: scans.flatMap(({ uncompared = [] }) => uncompared),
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

/** "1 host unreachable, 2 drifts, 12 findings with 1 cause" */
export function describeCounts(counts: ReturnType<typeof countsOf>, causes = Infinity): string {
  const { failed, unreachable, drift, finding, unknown } = counts
  return [
    failed && count(failed, 'failure'),
    unreachable && `${count(unreachable, 'host')} unreachable`,
    drift && count(drift, 'drift'),
    finding && count(finding, 'finding') + (causes < finding ? ` with ${count(causes, 'cause')}` : ''),
    unknown && `${unknown} unknown`,
  ]
    .filter(Boolean)
    .join(', ')
}

/** "2 of 3 hosts in sync" */
export function describeHosts({ hosts, issues, uncompared = [], status }: DriftReport): string {
  const affected = new Set(issues.map(({ host }) => host))
  const inSync = hosts.filter((host) => !affected.has(host)).length
  const word = status === 'partial' || (issues.length > 0 && uncompared.length > 0) ? 'with no issue' : 'in sync'
  return `${inSync} of ${count(hosts.length, 'host')} ${word}`
}

function worstFirst(a: Issue, b: Issue): number {
  return (
    KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
    Number(b.severity === 'error') - Number(a.severity === 'error') ||
    a.host.localeCompare(b.host, 'en', { numeric: true })
  )
}

function dated({ finding, ...issue }: Issue, earlier: StandingIssue | undefined, time: string): StandingIssue {
  const { key, kind, digest, causedBy } = issue
  const news = earlier ? (earlier.digest === digest ? undefined : 'changed') : 'new'
  return { ...mask(issue), key, kind, digest, causedBy, since: earlier?.since ?? time, news }
}

function placeOf({ host, check }: Pick<Issue, 'host' | 'check'>): string {
  return JSON.stringify([host, check])
}
