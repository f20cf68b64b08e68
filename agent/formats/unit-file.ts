import { assignmentOf, type EnvFormat, type Statement, type Word } from './assignments.ts'

/** A line goes on after a backslash, past any comment lines. */
const CONTINUATION = String.raw`\\\r?\n(?:[ \t]*[#;].*\r?\n)*`
const SETTING = String.raw`^([ \t]*)(\w+)([ \t]*=[ \t]*)((?:${CONTINUATION}|\\.|.)*)`
const WORD = String.raw`${CONTINUATION}|((?:"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|\\.|[^\s\\])+)`

/** `Environment=` in a unit or drop-in, and `DefaultEnvironment=` in system.conf. */
export const UNIT_FILE: EnvFormat = {
  statements,
  assignment,
  line: (name, value, like) => `${/^\w+/.exec(like)?.[0] ?? 'Environment'}=${assignment(name, value)}`,
}

/** The paths that `EnvironmentFile=` names, optional ones too. */
export function environmentFilesOf(text: string): string[] {
  return settings(text)
    .filter(({ key, value }) => key === 'EnvironmentFile' && value)
    .map(({ value }) => value.replace(/^-/, ''))
}

function statements(text: string): Statement[] {
  return settings(text).flatMap(({ key, value, start, end }) => {
    if (key !== 'Environment' && key !== 'DefaultEnvironment') return []
    // A word that systemd would ignore is kept, under no name that an edit could mean.
    const assignments = wordsOf(value, end - value.length).map((word) => assignmentOf(word) ?? { ...word, names: [''] })
    // An empty `Environment=` clears the list, so it is no statement to edit.
    return assignments.length > 0 ? { start, end, assignments } : []
  })
}

function settings(text: string): { key: string; value: string; start: number; end: number }[] {
  return [...text.matchAll(new RegExp(SETTING, 'gm'))].map(
    ({ 1: indent = '', 2: key = '', 3: equals = '', 4: rest = '', index }) => {
      const [start, value] = [index + indent.length, rest.trimEnd()]
      return { key, value, start, end: start + key.length + equals.length + value.length }
    },
  )
}

function wordsOf(value: string, offset: number): Word[] {
  return [...value.matchAll(new RegExp(WORD, 'g'))].flatMap(({ 1: source, index }) => {
    if (!source) return []
    const text = source
      .replace(new RegExp(CONTINUATION, 'g'), ' ')
      .replace(/"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'/g, '$1$2')
      .replace(/\\(["'\\])|%(%)/g, '$1$2')
    return { start: offset + index, end: offset + index + source.length, text }
  })
}

/** A single `%` would start a specifier, and proxy passwords are full of them. */
function assignment(name: string, value: string): string {
  return JSON.stringify(`${name}=${value}`).replaceAll('%', '%%')
}
