import type { Word } from './assignments.ts'

/** A simple command, with the operators on either side of it. */
export interface ShellCommand {
  words: Word[]
  before: string
  after: string
}

const OPERATOR = /^(?:;;|&&|\|\||[;&|()\n])/

/** Splits a script as far as is needed to find its assignments. Comments and here-documents are passed over. */
export function shellCommands(text: string): ShellCommand[] {
  const commands: ShellCommand[] = []
  let current: ShellCommand = { words: [], before: '\n', after: '\n' }
  for (let at = skipSpace(text, 0); at < text.length; at = skipSpace(text, at)) {
    const operator = OPERATOR.exec(text.slice(at, at + 2))?.[0]
    if (!operator) {
      const end = wordEnd(text, at)
      current.words.push({ start: at, end, text: unquoted(text.slice(at, end)) })
      at = end
      continue
    }
    at += operator.length
    if (operator === '\n') at = skipHereDocument(text, at, current.words)
    if (operator === '\n' && current.words.length === 0) continue
    commands.push({ ...current, after: operator })
    current = { words: [], before: operator, after: '\n' }
  }
  return [...commands, current].filter((command) => command.words.length > 0)
}

function skipSpace(text: string, at: number): number {
  const space = /(?:[ \t\r\uFEFF]|\\\r?\n)*(?:#.*\r?)?/y
  space.lastIndex = at
  space.test(text)
  return space.lastIndex
}

function wordEnd(text: string, start: number): number {
  let at = start
  while (at < text.length && !/[ \t\r\n;&|()]/.test(text[at]!)) at = partEnd(text, at)
  // An array, as in `list=(a b)`.
  if (text[at] === '(' && text[at - 1] === '=') at = closing(text, at + 1, ')')
  return Math.min(at, text.length)
}

/** Past one character, or past the whole of the quote or substitution that starts there. */
function partEnd(text: string, at: number, inDoubleQuotes = false): number {
  const [character, next] = [text[at], text[at + 1]]
  if (character === '\\') return at + 2
  if (character === "'" && !inDoubleQuotes) return text.indexOf("'", at + 1) + 1 || text.length
  if (character === '"' || character === '`') return closing(text, at + 1, character)
  if (character === '$' && (next === '(' || next === '{')) return closing(text, at + 2, next === '(' ? ')' : '}')
  return character === '(' && !inDoubleQuotes ? closing(text, at + 1, ')') : at + 1
}

function closing(text: string, start: number, mark: string): number {
  let at = start
  while (at < text.length && text[at] !== mark) at = partEnd(text, at, mark === '"')
  return at + 1
}

function unquoted(source: string): string {
  return source.replace(
    /'([^']*)'|"((?:\\[^]|[^"\\])*)"|\\\n|\\(.)/g,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\\n|\\(["$`\\])/g, '$1') ?? escaped ?? '',
  )
}

function skipHereDocument(text: string, at: number, words: Word[]): number {
  const tag = /(?<!<)<<-? ?(\w+)/.exec(words.map((word) => word.text).join(' '))?.[1]
  const end = tag ? new RegExp(`^\\t*${tag}\\r?$`, 'm').exec(text.slice(at)) : undefined
  return end ? at + end.index + end[0].length : at
}
