import { groupBy, unique } from '#lib/data.ts'
import { count, duration, listSome } from '#lib/words.ts'
import type { KnownError } from '../doctor/explain.ts'
import type { FixPlan } from '../doctor/fix-plan.ts'
import { hostsIn, type Summary } from '../model/events.ts'
import { uncheckedIn, type Finding, type Scope, type Unchecked } from '../model/finding.ts'
import { diffTone, passagesOf, type Passage } from './model/passages.ts'
import { bold, dim, indent, linesOf, section, styled, table, wrap, type Line, type Span } from './text.ts'

const MOST_EVIDENCE = 24
const LABEL_WIDTH = 10
const ROLE_WORDS = { 'control-plane': 'control plane', etcd: 'etcd member', worker: 'worker', balancer: 'balancer' }
const MARKS = { error: ['red', '✗'], warning: ['yellow', '!'], note: ['cyan', '·'] } as const

/** Each root cause once, with the hosts that have it and the findings that follow from it. */
export function findingLines(findings: Finding[]): Line[] {
  return rootCauses(findings).flatMap((group) => {
    const { severity, check, message, fix, advice } = group[0]!
    const hosts = hostsIn(group)
    const keys = new Set(group.map(({ key }) => key))
    const effects = findings.filter(({ causedBy }) => causedBy && keys.has(causedBy))
    const symptoms = unique([
      ...effects.map((effect) => `${effect.message} (${effect.check})`),
      ...group.flatMap((finding) => finding.symptoms),
    ]).flatMap((symptom) => linesOf(symptom))
    const [colour, mark] = MARKS[severity]
    return [
      [],
      [styled(colour, `${mark} ${severity} `), bold(message), dim(` · ${check} · ${listSome(hosts)}`)],
      ...labelled('evidence', evidenceLines(group, hosts)),
      ...labelled('explains', symptoms),
      ...labelled('advice', advice ? linesOf(wrap(advice)) : []),
      ...labelled(styled('green', 'fix'.padEnd(LABEL_WIDTH)), fix ? [[bold(fix)]] : []),
    ]
  })
}

/** What ends a doctor run, in place of the recap. */
export function diagnosisLines(findings: Finding[], summary: Summary, faulted: boolean, scope?: Scope): Line[] {
  const { hosts, milliseconds, run } = summary
  const unverified = uncheckedIn(summary.unverified)
  const causes = rootCauses(findings).map((group) => group[0]!)
  const counts = Object.keys(MARKS).flatMap((severity) => {
    const amount = causes.filter((cause) => cause.severity === severity).length
    return amount > 0 ? count(amount, severity) : []
  })
  const unseen = Object.values(hosts).filter(({ failed, unreachable }) => failed + unreachable > 0).length
  const facts = [...counts, ...(unseen > 0 ? [`${count(unseen, 'host')} not examined`] : [])].join(', ')
  const hasProblem = causes.some(({ severity }) => severity !== 'note')
  const failure = scope?.incomplete ? 'Incomplete' : hasProblem ? 'Found' : faulted && 'Not finished'
  const word = failure
    ? styled('red', `✗ ${failure}`)
    : styled('green', unverified.length > 0 ? '✓ No fault found in what could be checked' : '✓ No fault found')
  return [
    ...(scope && !failure ? scopeLines(scope, unverified) : []),
    ...section(styled('magenta', 'Not checked'), uncheckedLines(unverified)),
    [],
    [word, facts && `: ${facts}`, dim(` · ${duration(milliseconds)} · run ${run}`)],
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

/** So that "no fault" says of what. */
function scopeLines({ checks, hosts }: Scope, unverified: Unchecked[]): Line[] {
  const gaps = new Set(unverified.map(({ host, check }) => `${host} ${check}`))
  const made = checks.filter((check) => hosts.some(({ host }) => !gaps.has(`${host} ${check}`)))
  const rows = groupBy(hosts, ({ roles }) => roles.join()).map((alike) => [
    listSome(alike.map(({ host }) => host)),
    dim(alike[0]!.roles.map((role) => ROLE_WORDS[role]).join(', ') || 'no part of a cluster'),
  ])
  const checked = made.length > 0 ? linesOf(wrap(made.join(', ')), 'dim') : []
  return [[], [bold('Hosts')], ...indent(table(rows)), ...section(bold('Checked'), checked)]
}

function rootCauses(findings: Finding[]): Finding[][] {
  const roots = findings.filter(({ causedBy }) => !causedBy)
  return groupBy(roots, ({ check, severity, message, fix }) => JSON.stringify([check, severity, message, fix]))
}

/** No host's evidence is cut. After the first, hosts that no longer fit are only counted. */
function evidenceLines(group: Finding[], hosts: string[]): Line[] {
  const passages = passagesOf(group.map(({ host, evidence }) => ({ host, text: evidence.join('\n') })))
  let room = MOST_EVIDENCE
  const shown = passages.filter(({ lines }, index) => (room -= lines.length) >= 0 || index === 0)
  const folded = passages.slice(shown.length).flatMap((passage) => passage.hosts)
  const rest = folded.length > 0 ? [[dim(`and that of ${count(folded.length, 'more host')}; --json has all`)]] : []
  return [...shown.flatMap((passage) => passageLines(passage, hosts)), ...rest]
}

function passageLines(passage: Passage, hosts: string[]): Line[] {
  const lines = passage.lines.map((line): Line => [diffTone(line) ? styled(diffTone(line)!, line) : line])
  if (passage.hosts.length === hosts.length) return lines
  const where = `${listSome(passage.hosts)}:`
  return lines.length === 1 ? indent(lines, dim(`${where} `)) : [[dim(where)], ...indent(lines)]
}

function uncheckedLines(gaps: Unchecked[]): Line[] {
  return groupBy(gaps, ({ why }) => why).flatMap((group): Line[] => {
    const checks = unique(group.map(({ check }) => check)).join(', ')
    return [[group[0]!.why, dim(` (${listSome(hostsIn(group))})`)], ...indent(linesOf(wrap(checks), 'dim'))]
  })
}

function labelled(label: Span, lines: Line[]): Line[] {
  const head = typeof label === 'string' ? dim(label.padEnd(LABEL_WIDTH)) : label
  return lines.map((line, index) => ['    ', index === 0 ? head : ' '.repeat(LABEL_WIDTH), ...line])
}
