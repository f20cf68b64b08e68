import { causesOf, type KnownError } from '../doctor/explain.ts'
import type { Finding, Scope } from '../doctor/finding.ts'
import type { Treatment } from '../doctor/treatment.ts'
import type { Summary } from '../events.ts'
import {
  bold,
  count,
  dim,
  duration,
  groupBy,
  indent,
  linesOf,
  listSome,
  styled,
  table,
  wrap,
  type Line,
  type Span,
} from './text.ts'

const MOST_EVIDENCE = 8
const LABEL_WIDTH = 10
const ROLE_WORDS = { 'control-plane': 'control plane', etcd: 'etcd member', worker: 'worker', balancer: 'balancer' }
const MARKS = { error: ['red', '✗'], warning: ['yellow', '!'], note: ['cyan', '·'] } as const

/** Each root cause once, with the hosts that have it and the findings that follow from it. */
export function findingLines(findings: Finding[]): Line[] {
  return rootCauses(findings).flatMap((group) => {
    const { severity, check, message, fix, advice } = group[0]!
    const hosts = [...new Set(group.map(({ host }) => host))]
    const keys = new Set(group.map(({ key }) => key))
    const effects = findings.filter(({ causedBy }) => causedBy && keys.has(causedBy))
    const symptoms = new Set([
      ...effects.map((effect) => `${effect.message} (${effect.check})`),
      ...group.flatMap((finding) => finding.symptoms),
    ])
    const [colour, mark] = MARKS[severity]
    return [
      [],
      [styled(colour, `${mark} ${severity} `), bold(message), dim(` · ${check} · ${listSome(hosts)}`)],
      ...labelled('evidence', evidenceLines(group, hosts)),
      ...labelled(
        'explains',
        [...symptoms].flatMap((symptom) => linesOf(symptom)),
      ),
      ...labelled('advice', advice ? linesOf(wrap(advice)) : []),
      ...labelled(styled('green', 'fix'.padEnd(LABEL_WIDTH)), fix ? [[bold(fix)]] : []),
    ]
  })
}

/** What ends a doctor run, in place of the recap. */
export function diagnosisLines(findings: Finding[], summary: Summary, faulted: boolean, scope?: Scope): Line[] {
  const { hosts, unverified, milliseconds, run } = summary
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
    ...(unverified.length > 0 ? [[], [styled('magenta', 'Not checked')], ...indent(uncheckedLines(unverified))] : []),
    [],
    [word, facts && `: ${facts}`, dim(` · ${duration(milliseconds)} · run ${run}`)],
  ]
}

/** The pasted text is not repeated, since it may hold a secret. */
export function explanationLines(errors: KnownError[]): Line[] {
  return errors.flatMap((error) => [
    ['An error like ', bold(error.sample), ' can mean:'],
    ...indent(table(causesOf([error]).map(([check, cause]) => [dim(check), cause]))),
    [],
  ])
}

export function treatmentLines({ steps, left }: Treatment): Line[] {
  const section = (title: string, lines: Line[]) => (lines.length > 0 ? [[], [bold(title)], ...indent(lines)] : [])
  return [
    ...section(
      'Repairs, in this order',
      steps.map(({ fix }, index) => [dim(`${index + 1}. `), fix!]),
    ),
    ...section(
      'Left to you',
      left.map(({ message, check }) => [message, dim(` · ${check}`)]),
    ),
  ]
}

/** So that "no fault" says of what. */
function scopeLines({ checks, hosts }: Scope, unverified: Summary['unverified']): Line[] {
  const gaps = new Set(unverified.map(({ host, what }) => `${host} ${what.split(':')[0]}`))
  const made = checks.filter((check) => hosts.some(({ host }) => !gaps.has(`${host} ${check}`)))
  const rows = groupBy(hosts, ({ roles }) => roles.join()).map((alike) => [
    listSome(alike.map(({ host }) => host)),
    dim(alike[0]!.roles.map((role) => ROLE_WORDS[role]).join(', ') || 'no part of a cluster'),
  ])
  return [
    [],
    [bold('Hosts')],
    ...indent(table(rows)),
    ...(made.length > 0 ? [[], [bold('Checked')], ...indent(linesOf(wrap(made.join(', ')), 'dim'))] : []),
  ]
}

function rootCauses(findings: Finding[]): Finding[][] {
  const roots = findings.filter(({ causedBy }) => !causedBy)
  return groupBy(roots, ({ check, severity, message, fix }) => JSON.stringify([check, severity, message, fix]))
}

function evidenceLines(group: Finding[], hosts: string[]): Line[] {
  const all = group.flatMap(({ host, evidence }) => evidence.map((text) => ({ host, text })))
  const lines = groupBy(all, ({ text }) => text).map((same): Line => {
    const where = [...new Set(same.map(({ host }) => host))]
    return [dim(where.length < hosts.length ? `${listSome(where)}: ` : ''), same[0]!.text]
  })
  if (lines.length <= MOST_EVIDENCE) return lines
  return [...lines.slice(0, MOST_EVIDENCE - 1), [dim(`and ${lines.length - MOST_EVIDENCE + 1} more; --json has all`)]]
}

/** Each `what` is "CHECK: WHY". */
function uncheckedLines(unverified: Summary['unverified']): Line[] {
  const gaps = unverified.map(({ host, what }) => ({
    host,
    check: what.split(':')[0]!,
    why: what.replace(/^.*?: /, ''),
  }))
  return groupBy(gaps, ({ why }) => why).flatMap((group): Line[] => {
    const [checks, hosts] = (['check', 'host'] as const).map((field) => [...new Set(group.map((gap) => gap[field]))])
    return [[group[0]!.why, dim(` (${listSome(hosts!)})`)], ...indent(linesOf(wrap(checks!.join(', ')), 'dim'))]
  })
}

function labelled(label: Span, lines: Line[]): Line[] {
  const head = typeof label === 'string' ? dim(label.padEnd(LABEL_WIDTH)) : label
  return lines.map((line, index) => ['    ', index === 0 ? head : ' '.repeat(LABEL_WIDTH), ...line])
}
