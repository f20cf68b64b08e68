import { groupBy } from '#lib/data.ts'
import { count, duration, listSome } from '#lib/words.ts'
import { countsOf, describeCounts, describeHosts } from '../drift/report.ts'
import { STATUS_WORDS, type DriftReport, type Gap, type StandingIssue, type Status } from '../model/drift.ts'
import type { EventOf } from '../model/events.ts'
import { changeLines, type ShownDiffs } from './changes.ts'
import { adviceLines } from './error.ts'
import { bold, dim, indent, linesOf, styled, type Line, type Style } from './text.ts'

const MARKS: Record<Status, [mark: string, style: Style]> = {
  failed: ['✗', 'red'],
  unreachable: ['✗', 'red'],
  drift: ['~', 'yellow'],
  finding: ['!', 'yellow'],
  unknown: ['?', 'magenta'],
  partial: ['?', 'magenta'],
  'in-sync': ['✓', 'green'],
}

export function verdictLines(verdict: DriftReport): Line[] {
  const { title, hosts, status, issues, resolved, uncompared = [], milliseconds, run } = verdict
  const [mark, style] = MARKS[status]
  const facts = [describeCounts(countsOf(issues)), describeHosts(verdict)]
  const calm = `${status === 'partial' ? 'no fault found by ' : ''}${title}, ${count(hosts.length, 'host')}`
  const listed = issueLines(issues, resolved)
  return [
    ...(listed.length > 0 ? [[bold(title)], [], ...listed, []] : []),
    ...(uncompared.length > 0
      ? [[styled('magenta', 'Not compared')], ...indent(uncompared.flatMap(gapLines)), []]
      : []),
    [
      styled(style, `${mark} ${STATUS_WORDS[status]}`),
      `: ${issues.length > 0 ? facts.join('; ') : calm}`,
      dim(` · ${duration(milliseconds)} · run ${run}`),
    ],
  ]
}

/** Host by host, each issue with its diff and its age. */
export function issueLines(issues: StandingIssue[], resolved: StandingIssue[]): Line[] {
  const shown: ShownDiffs = new Map()
  const ended = new Set(resolved)
  const linesOfIssue = (issue: StandingIssue) =>
    ended.has(issue) ? [[styled('green', '✓ '), endingOf(issue)]] : standingLines(issue, shown)
  return groupBy([...issues, ...resolved], ({ host }) => host).flatMap((group) => [
    [bold(group[0]!.host)],
    ...indent(group.flatMap(linesOfIssue)),
  ])
}

export function baselineLines({ host, size, accepted }: EventOf<'baseline'>): Line[] {
  const head = [styled('green', '✓ '), bold(host), `  baseline recorded, ${count(size, 'path')}`]
  const differences = accepted.map((title) => [dim('accepted: '), title])
  return [head, ...indent(differences, '    ')]
}

export function shortTime(time: string): string {
  return `${time.slice(0, 16).replace('T', ' ')} UTC`
}

function gapLines({ what, hint, hosts }: Gap): Line[] {
  return [[what, dim(` (${listSome(hosts)})`)], ...adviceLines({ hint })]
}

function endingOf({ kind, title }: StandingIssue): string {
  return kind === 'unreachable' ? 'reachable again' : `resolved: ${title}`
}

function standingLines(issue: StandingIssue, shown: ShownDiffs): Line[] {
  const { kind, severity, check, title, detail, hint, changes = [], host, news, since, stale } = issue
  const [mark, style] = MARKS[kind]
  const age = news === 'new' ? [] : [`since ${shortTime(since)}`, ...(stale ? ['not checked this time'] : [])]
  const head = [
    styled(severity === 'error' ? 'red' : style, `${mark} ${severity ?? kind}: `),
    title,
    dim([check ?? [], age].flat().reduce((text, part) => `${text} · ${part}`, '')),
    ...(news ? [styled('cyan', ` [${news}]`)] : []),
  ]
  const body = [...(detail ? linesOf(detail) : []), ...changeLines(changes, host, shown), ...adviceLines({ hint })]
  return [head, ...indent(body, '    ')]
}
