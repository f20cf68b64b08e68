import { groupBy } from '#lib/data.ts'
import { count, duration, listSome } from '#lib/words.ts'
import { hostsIn, type EventOf, type Leftover, type Recap, type Summary } from '../model/events.ts'
import { bold, dim, indent, section, styled, table, type Line, type Span, type Style } from './text.ts'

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
  const doubts = groupUnverified(unverified).map(({ what, hosts }) => [`${what} `, dim(`(${hosts})`)])
  return [
    ...section(bold('Recap'), view.brief ? [] : recapTable(hosts)),
    ...section(styled('magenta', 'Not verified'), doubts),
    ...leftoverLines(left),
    [],
    closingLine(summary, view),
    ...(resume ? [[styled('cyan', '→ '), 'To resume: ', bold(resume)]] : []),
    ...(withoutUnreachable
      ? [[styled('cyan', '→ '), 'To continue without the unreachable hosts: ', bold(withoutUnreachable)]]
      : []),
  ]
}

export function groupUnverified(unverified: Summary['unverified'] = []): { what: string; hosts: string }[] {
  return groupBy(unverified, ({ what }) => what).map((same) => ({
    what: same[0]!.what,
    hosts: listSome(hostsIn(same)),
  }))
}

export function leftoverLines(left: Leftover[] = []): Line[] {
  return section(styled('red', 'Left behind'), table(left.map(({ host, what }) => [bold(host), what])))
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

function closingLine(summary: Summary, { check, faulted, unknown }: RecapView): Line {
  const { hosts, milliseconds, resume, run, strayTags } = summary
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

export function abortLines({ run, stopped, cleared, left }: EventOf<'aborted'>): Line[] {
  const rows = indent(table(cleared.map(({ host, what }) => [bold(host), what])))
  const closing: Line =
    left.length > 0
      ? [styled('red', '✗ Not finished'), `: run \`nodemend abort ${run}\` again later`]
      : [styled('green', stopped ? '✓ Stopped' : '✓ Not running'), `: nothing of run ${run} is left behind`]
  const lists = [...(rows.length > 0 ? [[bold('Cleared')], ...rows] : []), ...leftoverLines(left)]
  return [...lists, ...(lists.length > 0 ? [[]] : []), closing]
}
