import type { Recap, Summary } from '../events.ts'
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
  const { hosts, unverified, resume } = summary
  const doubts = groupBy(unverified, ({ what }) => what).map((group): Line => [
    `${group[0]!.what} `,
    dim(`(${listSome([...new Set(group.map(({ host }) => host))])})`),
  ])
  return [
    ...(view.brief || Object.keys(hosts).length === 0 ? [] : [[], [bold('Recap')], ...indent(recapTable(hosts))]),
    ...(doubts.length > 0 ? [[], [styled('magenta', 'Not verified')], ...indent(doubts)] : []),
    [],
    verdict(summary, view),
    ...(resume ? [[styled('cyan', '→ '), 'To carry on: ', bold(resume)]] : []),
  ]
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

function verdict({ hosts, milliseconds, resume, run }: Summary, { check, faulted, unknown }: RecapView): Line {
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
  const word = stopped ? styled('red', '✗ Not finished') : styled('green', check ? '✓ Checked' : '✓ Done')
  return [
    word,
    `: ${facts || (stopped ? 'no host changed' : 'no changes')}`,
    dim(` · ${duration(milliseconds)} · run ${run}`),
  ]
}

function hasFailed({ failed, unreachable }: Recap): boolean {
  return failed + unreachable > 0
}
