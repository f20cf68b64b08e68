import { STATUS_WORDS, type Kind, type StandingIssue, type Verdict } from '../drift/model.ts'
import { countsOf, describeCounts } from '../drift/verdict.ts'
import type { RunEvent } from '../events.ts'
import { changeLines, type ShownDiffs } from './changes.ts'
import { adviceLines } from './error.ts'
import { bold, count, dim, duration, groupBy, indent, linesOf, styled, type Line, type Style } from './text.ts'

const MARKS: Record<Kind, [mark: string, style: Style]> = {
  failed: ['✗', 'red'],
  unreachable: ['✗', 'red'],
  drift: ['~', 'yellow'],
  finding: ['!', 'yellow'],
  unknown: ['?', 'magenta'],
}

export function verdictLines(verdict: Verdict): Line[] {
  const { title, hosts, status, issues, resolved, milliseconds, run } = verdict
  const [mark, style] = status === 'in-sync' ? (['✓', 'green'] as const) : MARKS[status]
  const affected = new Set(issues.map(({ host }) => host))
  const well = hosts.filter((host) => !affected.has(host)).length
  const facts = [describeCounts(countsOf(issues)), `${well} of ${count(hosts.length, 'host')} in sync`].filter(Boolean)
  const listed = issueLines(issues, resolved)
  return [
    ...(listed.length > 0 ? [[bold(title)], [], ...listed, []] : []),
    [
      styled(style, `${mark} ${STATUS_WORDS[status]}`),
      `: ${issues.length > 0 ? facts.join('; ') : `${title}, ${count(hosts.length, 'host')}`}`,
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

export function baselineLines({ host, size, accepted }: Extract<RunEvent, { type: 'baseline' }>): Line[] {
  const head = [styled('green', '✓ '), bold(host), `  baseline recorded, ${count(size, 'path')}`]
  return [
    head,
    ...indent(
      accepted.map((title) => [dim('accepted: '), title]),
      '    ',
    ),
  ]
}

export function shortTime(time: string): string {
  return `${time.slice(0, 16).replace('T', ' ')} UTC`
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
