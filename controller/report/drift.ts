// A drift check's result on a terminal, and in a notification.
import { groupBy } from '#lib/data.ts'
import { count, duration, listSome } from '#lib/words.ts'
import type { DriftReport, Gap, StandingIssue, Status } from '../model/drift.ts'
import type { EventOf } from '../model/events.ts'
import { changeLines, type ShownDiffs } from './changes.ts'
import { adviceLines } from './error.ts'
import { evidenceLine } from './findings.ts'
import { agesOf, LEVELS, perHost, type Entry } from './model/entries.ts'
import { resolution, verdictOf } from './model/verdict.ts'
import { bold, dim, indent, shortTime, styled, type Line } from './text.ts'

const MARKS: Record<Status, string> = {
  failed: '✗',
  unreachable: '✗',
  drift: '~',
  finding: '!',
  unknown: '?',
  partial: '?',
  'in-sync': '✓',
}

export function verdictLines(report: DriftReport): Line[] {
  const { title, status, resolved, uncompared = [], milliseconds, run } = report
  const { ending, facts, hosts, entries } = verdictOf(report)
  const calm = `${status === 'partial' ? 'no fault found by ' : ''}${title}, ${count(report.hosts.length, 'host')}`
  const listed = hostLines(entries, resolved)
  return [
    ...(listed.length > 0 ? [[bold(title)], [], ...listed, []] : []),
    ...(uncompared.length > 0
      ? [[styled('magenta', 'Not compared')], ...indent(uncompared.flatMap(gapLines)), []]
      : []),
    [
      styled(ending.tone, `${MARKS[status]} ${ending.words}`),
      `: ${facts ? `${facts}; ${hosts}` : calm}`,
      dim(` · ${duration(milliseconds)} · run ${run}`),
    ],
  ]
}

/** Host by host, each entry with its diff and its age. */
export function hostLines(entries: Entry[], resolved: StandingIssue[]): Line[] {
  const shown: ShownDiffs = new Map()
  const items = [
    ...entries.flatMap(perHost).map((entry) => ({ host: entry.hosts[0]!, draw: () => entryLines(entry, shown) })),
    ...resolved.map((issue) => ({
      host: issue.host,
      draw: (): Line[] => [[styled('green', '✓ '), resolution(issue)]],
    })),
  ]
  return groupBy(items, ({ host }) => host).flatMap((own) => [
    [bold(own[0]!.host)],
    ...indent(own.flatMap(({ draw }) => draw())),
  ])
}

export function baselineLines({ host, size, accepted }: EventOf<'baseline'>): Line[] {
  const head = [styled('green', '✓ '), bold(host), `  baseline recorded, ${count(size, 'path')}`]
  const differences = accepted.map((title) => [dim('accepted: '), title])
  return [head, ...indent(differences, '    ')]
}

function gapLines({ what, hint, hosts }: Gap): Line[] {
  return [[what, dim(` (${listSome(hosts)})`)], ...adviceLines({ hint })]
}

function entryLines(entry: Entry, shown: ShownDiffs): Line[] {
  const { level, title, checks, hosts, evidence, changes, explains, advice, fix } = entry
  const { mark, tone } = LEVELS[level]
  const { since, news, stale } = agesOf(entry)[0]!
  const notes = [listSome(checks), news !== 'new' && `since ${shortTime(since)}`, stale && 'not checked this time']
  const head = [
    styled(tone, `${mark} ${level}: `),
    title,
    ...notes.map((note) => dim(note ? ` · ${note}` : '')),
    styled('cyan', news ? ` [${news}]` : ''),
  ]
  const body = [
    ...evidence.flatMap(({ lines }) => lines.map(evidenceLine)),
    ...changeLines(changes, hosts[0]!, shown),
    ...explains.map((text) => [dim('explains: '), text]),
    ...adviceLines({ hint: advice[0]?.lines.join('\n') }),
    ...adviceLines({ hint: fix }),
  ]
  return [head, ...indent(body, '    ')]
}
