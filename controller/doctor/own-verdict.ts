// Evaluates a user's check on what one host has given. What the host gave is data, and never a template.
import { isDict, orUndefined, type Dict } from '#lib/data.ts'
import { messageWithPlace, NodemendError } from '#lib/errors.ts'
import { HIDDEN, scrubData } from '#lib/scrub.ts'
import { at, type Field } from '../playbook/fields.ts'
import { isTrue, render, toText, type Scope } from '../template/index.ts'
import type { NodeFacts } from './check.ts'
import type { Condition, OwnCheck, Verdict, Written, WrittenRead } from './own-check.ts'

export interface Evidence {
  node: NodeFacts
  cluster: NodeFacts['cluster']
  /** The inventory's variables. */
  scope: Scope
  /** What was read, by name. */
  values: Dict
  /** The same for the words of a finding, where those must hold no secret. */
  shown?: Dict
}

const MOST_LINES = 20
const LONGEST_LINE = 500

export function isForRole({ roles }: Written, node: NodeFacts): boolean {
  return !roles || roles.some((role) => role === node.role || node.roles.includes(role))
}

export function verdictOf({ needs, written }: OwnCheck, given: Evidence): Verdict {
  const { node, cluster, scope, values, shown } = given
  // Those are listed as not checked, as for any check.
  if (needs.some((fact) => (fact === 'cluster' ? !cluster : fact in node.missing))) return {}
  const scopeOf = (read: Dict) => {
    const named = written.reads.map(({ name, kind }) => [name, withLines(kind, read[name])])
    return scope.with({ values: { ...Object.fromEntries(named), facts: { ...node, cluster } }, templated: false })
  }
  const holds = ({ condition, place }: Condition) => at(place, () => isTrue(condition, scopeOf(values)))
  try {
    const broken = written.when.every(holds) ? written.that.find((each) => !holds(each)) : undefined
    if (!broken) return {}
    const linesOf = (field: Field) => {
      const lines = linesIn(field, scopeOf(values))
      // A text that has lost its secrets may no longer parse, and the finding must stand all the same.
      return shown ? (orUndefined(() => linesIn(field, scopeOf(shown))) ?? [HIDDEN]) : lines
    }
    const { severity, message, evidence, advice, noLog } = written
    const usual = () => [`\`${toText(broken.condition).trim()}\` is false`, ...observations(written, shown ?? values)]
    const finding = {
      severity,
      message: linesOf(message).join(' '),
      evidence: (evidence?.flatMap(linesOf) ?? (noLog ? [] : usual())).slice(0, MOST_LINES),
      advice: advice && linesOf(advice).join('\n'),
    }
    return { finding }
  } catch (error) {
    return { gap: gapOf(error, written) }
  }
}

/** The message of an error may quote what was read. */
export function gapOf(error: unknown, { noLog }: Written): Verdict['gap'] {
  if (!(error instanceof NodemendError)) throw error
  const { code, place, hint } = error
  const why = messageWithPlace(noLog ? new NodemendError(code, 'it failed, and no_log hides why', { place }) : error)
  return { why: hint && !noLog ? `${why} ${hint}` : why, incomplete: true }
}

/** Its shape, with none of its text. */
export function blanked(value: unknown): unknown {
  return isDict(value) ? scrubData(value, () => HIDDEN) : HIDDEN
}

function withLines(kind: WrittenRead['kind'], value: unknown): unknown {
  if (!isDict(value)) return value
  const split = (text: unknown) =>
    text
      ? String(text)
          .replace(/\r?\n$/, '')
          .split(/\r?\n/)
      : []
  if (kind === 'file') return { ...value, lines: split(value.content) }
  if (kind === 'journal') return { lines: split(value.stdout) }
  return kind === 'unit' ? value : { ...value, stdout_lines: split(value.stdout), stderr_lines: split(value.stderr) }
}

function linesIn({ value, place }: Field, scope: Scope): string[] {
  const lines = [at(place, () => render(value, scope)) ?? []].flat().flatMap((item) => toText(item).match(/.+/g) ?? [])
  return lines.map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line))
}

/** What is short enough to stand as evidence where the check gives none. */
function observations({ reads }: Written, values: Dict): string[] {
  return reads.flatMap(({ name, kind, source }) => {
    const value = values[name]
    const what = toText(source.value)
    if (kind === 'sysctl') return `${what} is ${value === null ? 'absent' : toText(value)}`
    const { exists, state, enabled, rc } = isDict(value) ? value : ({} as Dict)
    if (exists === false) return `${what} does not exist`
    if (kind === 'unit') return `${what} is ${toText(state)}, and ${enabled ? 'enabled' : 'not enabled'}`
    return rc ? `the command of \`${name}\` ended with status ${toText(rc)}` : []
  })
}
