// The edits of `lineinfile`.
import { compilePythonRegex, expandPythonReplacement } from '#lib/python-regex.ts'

export interface Position {
  insertafter?: string
  insertbefore?: string
}

export interface LineEdit extends Position {
  line?: string
  regexp?: string
  search_string?: string
  backrefs?: boolean
  firstmatch?: boolean
}

/** Each line keeps its end. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? []
}

export function terminated(line: string): string {
  return line.endsWith('\n') ? line : `${line}\n`
}

/** Puts whole lines before line `index`, and ends the line above if it was the unfinished last one. */
export function insertLines(lines: string[], index: number, added: string[]): void {
  if (index > 0 && added.length > 0) lines[index - 1] = terminated(lines[index - 1]!)
  lines.splice(index, 0, ...added)
}

export function putLine(text: string, edit: LineEdit & { line: string }): { text: string; added: boolean } {
  const lines = splitLines(text)
  const pick = (test: (line: string) => boolean) =>
    edit.firstmatch ? lines.findIndex(test) : lines.findLastIndex(test)
  const isWanted = (line: string) => withoutEnd(line) === edit.line
  const replaced = (index: number, line: string) => ({
    text: lines.with(index, terminated(line)).join(''),
    added: false,
  })

  const matches = matcherOf(edit)
  const matching = matches ? pick(matches) : -1
  if (matching >= 0) {
    const match = edit.backrefs && compilePythonRegex(edit.regexp!).exec(lines[matching]!)
    return replaced(matching, match ? expandPythonReplacement(edit.line, match) : edit.line)
  }
  const pattern = anchorOf(edit)
  const anchor = pattern ? pick((line) => !isWanted(line) && pattern.test(line)) : -1
  const existing = lines.findLastIndex(isWanted)
  if (existing >= 0) return replaced(existing, edit.line)
  if (edit.backrefs) return { text, added: false }
  insertLines(lines, indexBeside(anchor, edit, lines), [`${edit.line}\n`])
  return { text: lines.join(''), added: true }
}

export function removeLines(text: string, edit: LineEdit): { text: string; found: number } {
  const lines = splitLines(text)
  const matches = matcherOf(edit) ?? ((line: string) => withoutEnd(line) === edit.line)
  const kept = lines.filter((line) => !matches(line))
  return { text: kept.join(''), found: lines.length - kept.length }
}

/** The pattern of the line to insert beside, unless the place is the start or the end. */
export function anchorOf({ insertafter, insertbefore }: Position): RegExp | undefined {
  const pattern = insertafter ?? insertbefore
  return pattern && pattern !== 'BOF' && pattern !== 'EOF' ? compilePythonRegex(pattern) : undefined
}

/** Where new lines go, given the index of the anchor line or -1. */
export function indexBeside(anchor: number, { insertafter, insertbefore }: Position, lines: string[]): number {
  if ((insertafter ?? insertbefore) === 'BOF') return 0
  if (anchor < 0) return lines.length
  return insertafter === undefined ? anchor : anchor + 1
}

function matcherOf({ regexp, search_string }: LineEdit): ((line: string) => boolean) | undefined {
  if (search_string !== undefined) return (line) => line.includes(search_string)
  const pattern = regexp === undefined ? undefined : compilePythonRegex(regexp)
  return pattern && ((line) => pattern.test(line))
}

function withoutEnd(line: string): string {
  return line.replace(/\r*\n?$/, '')
}
