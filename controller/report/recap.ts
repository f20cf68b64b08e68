import { groupBy } from '#lib/data.ts'
import { duration, listSome } from '#lib/words.ts'
import { hostsIn, type EventOf, type Leftover, type Recap, type Summary } from '../model/events.ts'
import { NOT_FINISHED, playbookEnding, playbookFacts } from './model/ending.ts'
import { bold, dim, indent, section, styled, table, type Line, type Span, type Style } from './text.ts'

/** With more hosts than this, those with the same counts share a row. */
const MOST_ROWS = 20

const ALWAYS_SHOWN = ['ok', 'changed', 'failed', 'unreachable']
export const RECAP_STYLES: Record<keyof Recap, Style> = {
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

function groupUnverified(unverified: Summary['unverified']): { what: string; hosts: string }[] {
  return groupBy(unverified, ({ what }) => what).map((same) => ({
    what: same[0]!.what,
    hosts: listSome(hostsIn(same)),
  }))
}

export function leftoverLines(left: Leftover[] = []): Line[] {
  return section(styled('red', 'Left behind'), table(left.map(({ host, what }) => [bold(host), what])))
}

export function recapColumns(hosts: Summary['hosts']): (keyof Recap)[] {
  const isShown = (key: keyof Recap) =>
    ALWAYS_SHOWN.includes(key) || Object.values(hosts).some((recap) => recap[key] > 0)
  return (Object.keys(RECAP_STYLES) as (keyof Recap)[]).filter(isShown)
}

function recapTable(hosts: Summary['hosts']): Line[] {
  const entries = Object.entries(hosts)
  const columns = recapColumns(hosts)
  const groups = groupBy(entries, ([host, recap]) =>
    entries.length > MOST_ROWS && !hasFailed(recap) ? JSON.stringify(recap) : host,
  )
  return table(
    groups.map((group): Span[] => {
      const [host, recap] = group[0]!
      const cells = columns.map((key) => styled(recap[key] > 0 ? RECAP_STYLES[key] : 'dim', `${key}=${recap[key]}`))
      return [group.length > 1 ? `${host} and ${group.length - 1} more` : host, ...cells]
    }),
  )
}

function closingLine({ hosts, milliseconds, run, strayTags }: Summary, view: RecapView): Line {
  const [{ outcome }, facts] = [playbookEnding(hosts, view), playbookFacts(hosts, view)]
  const tail = dim(` · ${duration(milliseconds)} · run ${run}`)
  if (outcome === 'failed')
    return [
      styled('red', `✗ ${NOT_FINISHED.words}`),
      `: ${facts || 'no host changed'}`,
      styled('cyan', view.check ? ' · dry run' : ''),
      tail,
    ]
  if (Object.keys(hosts).length === 0)
    return [styled('yellow', '! Nothing ran'), ': no host or no task was selected', tail]
  const word = strayTags
    ? styled('yellow', `! ${strayTagWords(strayTags)}`)
    : styled('green', view.check ? '✓ Checked' : '✓ Done')
  return [word, `: ${facts || 'no changes'}`, tail]
}

export function strayTagWords(tags: string[]): string {
  return `No task has the tag ${tags.join(' or ')}`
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
