import type { Leftover, Recap, Summary } from '../events.ts'
import {
  bold,
  count,
  dim,
  duration,
  groupBy,
  indent,
  listSome,
  styled,
  table,
  type Line,
  type Span,
  type Style,
} from './text.ts'

/** With more hosts than this, those with the same counts share a row. */
const MOST_ROWS = 20

const ALWAYS_SHOWN = ['ok', 'changed', 'failed', 'unreachable']
const STYLES: Record<keyof Recap, Style> = {
  ok: 'green',
  changed: 'yellow',
  failed: 'red',
  unreachable: 'red',
  skipped: 'cyan',
  rescued: 'yellow',
  ignored: 'yellow',
}

interface RecapView {
  check: boolean
  /** Without the table. */
  brief: boolean
  /** An error outside any task, which no host's counts show. */
  faulted: boolean
  /** The number of steps that could not be previewed. */
  unknown: number
}

export function recapLines(summary: Summary, view: RecapView): Line[] {
  const { hosts, unverified, left, resume, withoutUnreachable } = summary
  const doubts = groupBy(unverified, ({ what }) => what).map((group): Line => [
    `${group[0]!.what} `,
    dim(`(${listSome([...new Set(group.map(({ host }) => host))])})`),
  ])
  return [
    ...(view.brief || Object.keys(hosts).length === 0 ? [] : [[], [bold('Recap')], ...indent(recapTable(hosts))]),
    ...(doubts.length > 0 ? [[], [styled('magenta', 'Not verified')], ...indent(doubts)] : []),
    ...leftoverLines(left),
    [],
    verdict(summary, view),
    ...(resume ? [[styled('cyan', '→ '), 'To carry on: ', bold(resume)]] : []),
    ...(withoutUnreachable
      ? [[styled('cyan', '→ '), 'To go on without what is unreachable: ', bold(withoutUnreachable)]]
      : []),
  ]
}

export function leftoverLines(left: Leftover[] = []): Line[] {
  if (left.length === 0) return []
  return [[], [styled('red', 'Left behind')], ...indent(table(left.map(({ host, what }) => [bold(host), what])))]
}

function recapTable(hosts: Summary['hosts']): Line[] {
  const entries = Object.entries(hosts)
  const isShown = (key: keyof Recap) => ALWAYS_SHOWN.includes(key) || entries.some(([, recap]) => recap[key] > 0)
  const columns = (Object.keys(STYLES) as (keyof Recap)[]).filter(isShown)
  const groups = groupBy(entries, ([host, recap]) =>
    entries.length > MOST_ROWS && !hasFailed(recap) ? JSON.stringify(recap) : host,
  )
  return table(
    groups.map((group): Span[] => {
      const [host, recap] = group[0]!
      const cells = columns.map((key) => styled(recap[key] > 0 ? STYLES[key] : 'dim', `${key}=${recap[key]}`))
      return [group.length > 1 ? `${host} and ${group.length - 1} more` : host, ...cells]
    }),
  )
}

function verdict(
  { hosts, milliseconds, resume, run, strayTags }: Summary,
  { check, faulted, unknown }: RecapView,
): Line {
  const recaps = Object.values(hosts)
  const having = (key: keyof Recap) => recaps.filter((recap) => recap[key] > 0).length
  const [failed, unreachable, changed] = [having('failed'), having('unreachable'), having('changed')]
  const facts = [
    ...(failed > 0 ? [`${count(failed, 'host')} failed`] : []),
    ...(unreachable > 0 ? [`${count(unreachable, 'host')} unreachable`] : []),
    ...(changed > 0 ? [`${count(changed, 'host')} ${check ? 'would change' : 'changed'}`] : []),
    ...(unknown > 0 ? [`${count(unknown, 'step')} could not be previewed`] : []),
  ].join(', ')
  const stopped = faulted || recaps.some(hasFailed) || resume !== undefined
  const tail = dim(` · ${duration(milliseconds)} · run ${run}`)
  if (!stopped && recaps.length === 0)
    return [styled('yellow', '! Nothing ran'), ': no host or no task was selected', tail]
  if (!stopped && strayTags)
    return [styled('yellow', `! No task has the tag ${strayTags.join(' or ')}`), `: ${facts || 'no changes'}`, tail]
  const word = stopped ? styled('red', '✗ Not finished') : styled('green', check ? '✓ Checked' : '✓ Done')
  return [word, `: ${facts || (stopped ? 'no host changed' : 'no changes')}`, tail]
}

function hasFailed({ failed, unreachable }: Recap): boolean {
  return failed + unreachable > 0
}
