// What systemd units, environment files and shell scripts have in common: statements that set variables.
import { lineEnd, lineStart, newlineOf, nextLine, splice, startsLine, type Range, type Splice } from './splice.ts'

export interface Word extends Range {
  /** Without its quotes and escapes. Nothing is expanded. */
  text: string
}

export interface Assignment extends Range {
  /** More than one in `export {http,https}_proxy=...`. */
  names: string[]
  /** Absent in `export NAME`. */
  value?: string
}

export interface Statement extends Range {
  assignments: Assignment[]
  /** What must take its place where the syntax needs a statement. */
  filler?: string
}

export interface EnvFormat {
  statements: (text: string) => Statement[]
  /** The source of an assignment, in place of `old`. */
  assignment: (name: string, value: string, old: string) => string
  /** A whole line that sets a variable, beside the statement `like`. */
  line: (name: string, value: string, like: string) => string
}

export interface Variable {
  name: string
  value: string
}

export interface EnvEdit {
  /** The value that a variable is to have. Null removes it. */
  value: (name: string, value: string) => string | null
  add?: Variable[]
}

export function variablesOf(text: string, format: EnvFormat): Variable[] {
  return format
    .statements(text)
    .flatMap((statement) => statement.assignments)
    .flatMap(({ names, value }) => (value === undefined ? [] : names.map((name) => ({ name, value }))))
}

/** Changes only the words that it must: whatever else shares a line stays. */
export function editVariables(text: string, format: EnvFormat, edit: EnvEdit): string {
  let edited = text
  // From the end, so that the places of earlier statements hold.
  for (const statement of format.statements(text).toReversed()) edited = editStatement(edited, statement, format, edit)
  return (edit.add ?? []).reduce((sofar, variable) => withVariable(sofar, format, variable), edited)
}

/** Reads `NAME=value`, or a bare name. */
export function assignmentOf({ start, end, text }: Word): Assignment | undefined {
  const match = /^(?=[a-z_{])(\w*)(?:\{(\w*(?:,\w*)+)\}(\w*))?(?:=(.*))?$/is.exec(text)
  if (!match) return undefined
  const [, before, choices = '', after = '', value] = match
  return { names: choices.split(',').map((choice) => before + choice + after), value, start, end }
}

function editStatement(text: string, statement: Statement, format: EnvFormat, edit: EnvEdit): string {
  const sources = statement.assignments.map((each) => newSource(text.slice(each.start, each.end), each, format, edit))
  const firstKept = sources.findIndex(Boolean)
  if (firstKept < 0) return splice(text, [removal(text, statement)])
  const splices = statement.assignments.map(({ start, end }, index, all): Splice => {
    if (sources[index]) return { start, end, text: sources[index] }
    return index < firstKept
      ? { start, end: all[index + 1]!.start, text: '' }
      : { start: all[index - 1]!.end, end, text: '' }
  })
  return splice(text, splices)
}

function newSource(old: string, { names, value }: Assignment, format: EnvFormat, edit: EnvEdit): string {
  const wanted = names.map((name) => ({ name, to: edit.value(name, value ?? '') }))
  const kept = wanted.flatMap(({ name, to }) => (to === null ? [] : { name, to }))
  if (kept.length === names.length && (value === undefined || kept.every(({ to }) => to === value))) return old
  return kept
    .map(({ name, to }) => {
      if (value === undefined) return name
      const source = names.length > 1 ? old.replace(/^[^=]*/, name) : old
      // Adding to the end leaves a `$variable` in the old value working.
      const tail = to.startsWith(value) ? to.slice(value.length) : undefined
      if (tail === undefined || !/^[\w,.:/-]*$/.test(tail)) return format.assignment(name, to, source)
      return source.replace(/["']?$/, (quote) => tail + quote)
    })
    .join(' ')
}

function removal(text: string, { start, end, filler }: Statement): Splice {
  if (filler) return { start, end, text: filler }
  const rest = text.slice(end, lineEnd(text, end))
  const gap = /^[ \t]*;?[ \t]*/.exec(rest)![0].length
  if (gap < rest.length) return { start, end: end + gap, text: '' }
  if (startsLine(text, start)) return { start: lineStart(text, start), end: nextLine(text, end), text: '' }
  return { start: text.slice(0, start).replace(/[ \t]*;?[ \t]*$/, '').length, end: end + gap, text: '' }
}

/** On a line of its own, after the last statement that has one. */
function withVariable(text: string, format: EnvFormat, { name, value }: Variable): string {
  const last = format.statements(text).at(-1)
  const line = format.line(name, value, last ? text.slice(last.start, last.end) : '')
  const at = last && !last.filler ? lineEnd(text, last.end) : text.trimEnd().length
  return splice(text, [{ start: at, end: at, text: (at > 0 ? newlineOf(text) : '') + line }])
}
