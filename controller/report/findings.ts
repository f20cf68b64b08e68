// doctor's report on a terminal.
import { groupBy } from '#lib/data.ts'
import { count, duration, listSome } from '#lib/words.ts'
import type { KnownError } from '../doctor/explain.ts'
import type { FixPlan } from '../doctor/fix-plan.ts'
import { hostsIn, type Summary } from '../model/events.ts'
import type { Coverage } from './model/coverage.ts'
import type { Diagnosis, Gap } from './model/diagnosis.ts'
import { FINDINGS } from './model/ending.ts'
import { LEVELS, type Entry } from './model/entries.ts'
import { diffTone, foldPassages, type Passage } from './model/passages.ts'
import { bold, dim, indent, linesOf, section, styled, table, wrap, type Line, type Span } from './text.ts'

/** Without -v: the lines of several hosts' evidence, the names in a list of checks, and the reasons under "Not checked". */
const MOST = { lines: 24, checks: 20, gaps: 12 }
const ALL = { lines: Infinity, checks: Infinity, gaps: Infinity }
const LABEL_WIDTH = 10

/** Each root cause once, and then what stands in place of the recap. */
export function diagnosisLines(diagnosis: Diagnosis, { milliseconds, run }: Summary, verbosity: number): Line[] {
  const { ending, facts, entries, coverage, gaps } = diagnosis
  const most = verbosity > 0 ? ALL : MOST
  const isWell = ending.outcome === 'ok'
  const words = `${isWell ? '✓' : '✗'} ${ending.words === FINDINGS ? 'Found' : ending.words}`
  return [
    // A host's fault has been printed as an error.
    ...entries.filter(({ checks }) => checks.length > 0).flatMap((entry) => entryLines(entry, most.lines)),
    ...(isWell ? coverageLines(coverage, most.checks) : []),
    ...section(styled('magenta', 'Not checked'), gapLines(gaps, most)),
    [],
    [styled(ending.tone, words), facts && `: ${facts}`, dim(` · ${duration(milliseconds)} · run ${run}`)],
  ]
}

/** The pasted text is not repeated, since it may hold a secret. */
export function explanationLines(errors: KnownError[]): Line[] {
  return errors.flatMap((error) => [
    ['An error like ', bold(error.sample), ' can mean:'],
    ...indent(table(error.causes.map(({ check, cause }) => [dim(check), cause]))),
    [],
  ])
}

export function fixPlanLines({ steps, left }: FixPlan): Line[] {
  const repairs = steps.map(({ fix }, index) => [dim(`${index + 1}. `), fix!])
  const manual = left.map(({ message, check }) => [message, dim(` · ${check}`)])
  return [...section(bold('Repairs, in this order'), repairs), ...section(bold('Left to you'), manual)]
}

export function evidenceLine(text: string): Line {
  const tone = diffTone(text)
  return [tone ? styled(tone, text) : text]
}

function entryLines({ level, title, checks, hosts, evidence, explains, advice, fix }: Entry, most: number): Line[] {
  const { mark, tone } = LEVELS[level]
  const symptoms = explains.flatMap((text) => linesOf(text))
  const prose = (text: string) => linesOf(wrap(text))
  return [
    [],
    [styled(tone, `${mark} ${level} `), bold(title), dim(` · ${checks.join(', ')} · ${listSome(hosts)}`)],
    ...labelled(
      'evidence',
      passageLines(evidence, hosts, most, (text) => [evidenceLine(text)]),
    ),
    ...labelled('explains', symptoms),
    ...labelled('advice', passageLines(advice, hosts, most, prose)),
    ...labelled(styled('green', 'fix'.padEnd(LABEL_WIDTH)), fix ? [[bold(fix)]] : []),
  ]
}

function passageLines(passages: Passage[], all: string[], room: number, draw: (text: string) => Line[]): Line[] {
  const { open, folded, more } = foldPassages(passages, room)
  const told = open.flatMap(({ hosts, lines }) => {
    const [drawn, where] = [lines.flatMap(draw), `${listSome(hosts)}:`]
    if (hosts.length === all.length) return drawn
    return drawn.length === 1 ? indent(drawn, dim(`${where} `)) : [[dim(where)], ...indent(drawn)]
  })
  return folded.length > 0 ? [...told, [dim(`and that of ${more}; -v shows all`)]] : told
}

/** So that "no fault" says of what. */
function coverageLines({ hosts, checked }: Coverage, most: number): Line[] {
  const known = hosts.filter(({ role }) => role)
  const roles = groupBy(known, ({ role }) => role!).map((alike) => [listSome(hostsIn(alike)), dim(alike[0]!.role!)])
  return [...section(bold('Hosts'), table(roles)), ...section(bold('Checked'), checkLines(checked, most))]
}

function gapLines(gaps: Gap[], most: typeof MOST): Line[] {
  const lines = gaps.slice(0, most.gaps).flatMap(({ why, isHostFault, hosts, checks }) => {
    return [
      [why, dim(` (${listSome(hosts)})`)],
      ...indent(isHostFault ? [[dim('every check')]] : checkLines(checks, most.checks)),
    ]
  })
  return gaps.length > most.gaps ? [...lines, [dim(`and ${gaps.length - most.gaps} more; -v shows all`)]] : lines
}

function checkLines(checks: string[], most: number): Line[] {
  if (checks.length > most) return [[dim(`${count(checks.length, 'check')}; -v names them`)]]
  return checks.length > 0 ? linesOf(wrap(checks.join(', ')), 'dim') : []
}

function labelled(label: Span, lines: Line[]): Line[] {
  const head = typeof label === 'string' ? dim(label.padEnd(LABEL_WIDTH)) : label
  return lines.map((line, index) => ['    ', index === 0 ? head : ' '.repeat(LABEL_WIDTH), ...line])
}
