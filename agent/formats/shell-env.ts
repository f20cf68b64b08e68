import { shellQuote } from '#lib/data.ts'
import { assignmentOf, type Assignment, type EnvFormat, type Statement, type Word } from './assignments.ts'
import { shellCommands, type ShellCommand } from './shell-words.ts'

const OPENS_BLOCK = /^(?:if|case|for|while|until|\{)$/
const CLOSES_BLOCK = /^(?:fi|esac|done|\}|endif)$/
const LEADS_COMMAND = /^(?:then|else|do|\{)$/
const DECLARES = /^(?:export|declare|typeset|readonly)$/

/** A script that a login shell reads. A variable that is set for one command only is not among its statements. */
export const SHELL_SCRIPT: EnvFormat = {
  statements: scriptStatements,
  assignment: (name, value, old) => name + (/^\w+\s/.test(old) ? ' ' : '=') + quotedLike(value, old),
  line: (name, value, like) => (like.startsWith('setenv') ? `setenv ${name} ` : `export ${name}=`) + shellQuote(value),
}

/** /etc/environment and the files of `EnvironmentFile=`, where a value may run to the end of its line unquoted. */
export const ENV_FILE: EnvFormat = {
  statements: envFileStatements,
  assignment: (name, value, old) => `${name}=${quotedLike(value, old)}`,
  line: (name, value, like) => `${like.startsWith('export ') ? 'export ' : ''}${name}=${shellQuote(value)}`,
}

function scriptStatements(text: string): Statement[] {
  const statements: Statement[] = []
  let depth = 0
  for (const command of shellCommands(text)) {
    const words = [...command.words]
    while (words[0] && LEADS_COMMAND.test(words[0].text)) if (words.shift()!.text === '{') depth++
    if (OPENS_BLOCK.test(words[0]?.text ?? '') || words.at(-1)?.text === '{') depth++
    if (CLOSES_BLOCK.test(words[0]?.text ?? '')) depth--
    const assignments = assignmentsIn(words)
    if (!assignments) continue
    const filler = depth > 0 || isChained(command) ? ':' : undefined
    statements.push({ start: words[0]!.start, end: words.at(-1)!.end, assignments, filler })
  }
  return statements
}

function isChained({ before, after }: ShellCommand): boolean {
  return !/^[;\n]$/.test(before) || !/^[;\n]$/.test(after)
}

/** Undefined unless the command does nothing but set or export variables. */
function assignmentsIn(words: Word[]): Assignment[] | undefined {
  const [first, name, value] = words
  if (first?.text === 'setenv' && name && value && words.length === 3) {
    return [{ names: [name.text], value: value.text, start: name.start, end: value.end }]
  }
  const declares = DECLARES.test(first?.text ?? '')
  const found = (declares ? words.slice(1).filter((word) => !word.text.startsWith('-')) : words).map(assignmentOf)
  const plain = found.every((each): each is Assignment => each !== undefined && (declares || each.value !== undefined))
  return plain && found.length > 0 ? found : undefined
}

function envFileStatements(text: string): Statement[] {
  const line = /^([ \t]*)((?:export[ \t]+)?)([a-z_]\w*)[ \t]*=((?:"(?:\\[^]|[^"\\])*"|'[^']*')?(?:\\\r?\n|.)*)/gim
  return [...text.matchAll(line)].flatMap(
    ({ 0: source, 1: indent = '', 2: keyword = '', 3: name = '', 4: value = '', index }) => {
      // Such files are often written, and also read, as scripts.
      const asScript = scriptStatements(source)
      const setsOnly = asScript[0]?.assignments.every((each) => each.value !== undefined)
      if (setsOnly && asScript.length === shellCommands(source).length) {
        return asScript.map((each) => ({
          ...moved(each, index),
          assignments: each.assignments.map((word) => moved(word, index)),
        }))
      }
      const [start, end] = [index + indent.length, index + source.trimEnd().length]
      const bare = value.trim().replace(/^(["'])(.*)\1$/s, '$2')
      return { start, end, assignments: [{ names: [name], value: bare, start: start + keyword.length, end }] }
    },
  )
}

function moved<Range extends { start: number; end: number }>(range: Range, by: number): Range {
  return { ...range, start: range.start + by, end: range.end + by }
}

function quotedLike(value: string, old: string): string {
  const quote = /["']$/.exec(old)?.[0]
  return quote && !/["'$`\\!]/.test(value) ? quote + value + quote : shellQuote(value)
}
