import { parseEvents, YAMLException, type Event } from 'js-yaml'
import { NodemendError, type Place } from '#lib/errors.ts'

export const DEEPEST_NESTING = 100

/** Each re-indented line costs one more parse; this bounds the characters read in all. */
const REPARSE_BUDGET = 20_000_000

export const NO_BREAK_SPACE_HINT = 'Replace the no-break space (U+00A0) with an ordinary one.'
export const QUOTE_TEMPLATE_HINT = 'Quote a value that starts with {{, as in key: "{{ value }}".'

export interface EventStream {
  events: Event[]
  /** The text that the events' offsets refer to. */
  source: string
  placeAt(offset: number): Place
}

/**
 * Ansible lets a bracket or a quote continue at any indentation, as in a `]` below its key; js-yaml does not. Leading
 * spaces mean nothing there, so each line that it objects to is moved to the right. js-yaml has no setting for
 * this and no error codes, so its reason is compared as text; the tests notice a version that words it otherwise.
 */
export function readEvents(text: string, file: string): EventStream {
  const lines = text.split(/\r\n?|\n/)
  const shifts = new Map<number, number>()
  for (let spent = 0; ; spent += text.length) {
    const source = lines.map((line, index) => ' '.repeat(shifts.get(index) ?? 0) + line).join('\n')
    const placeAt = locator(source, file, shifts)
    try {
      return { events: parseEvents(source, { maxDepth: DEEPEST_NESTING }), source, placeAt }
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error
      const place = placeAt(error.mark?.position ?? 0)
      let index = place.line - 1
      if (error.reason === 'deficient indentation' && !shifts.has(index) && spent < REPARSE_BUDGET) {
        shifts.set(index, lines.reduce((widest, line) => Math.max(widest, line.search(/[^ ?:-]/)), 0) + 1)
        continue
      }
      // An unclosed bracket or quote swallows the lines after it: point at where that began.
      while (index > 0 && (shifts.has(index) || (shifts.has(index - 1) && !lines[index]?.trim()))) index--
      const isUnclosed = index < place.line - 1
      throw new NodemendError('invalid-yaml', `This is not valid YAML: ${error.reason}.`, {
        hint: isUnclosed ? 'Close the quote or bracket, or indent the lines inside it.' : hintFor(lines, index),
        place: isUnclosed ? { file, line: index + 1 } : place,
      })
    }
  }
}

function hintFor(lines: string[], index: number): string {
  const line = lines[index] ?? ''
  const withPrevious = `${lines[index - 1] ?? ''}\n${line}`
  if (withPrevious.includes('\u00A0')) return NO_BREAK_SPACE_HINT
  if (line.startsWith('```')) return 'Remove the ``` lines of Markdown.'
  if (/^\s*\/\//m.test(withPrevious)) return 'Remove the // comment, or start it with #.'
  if (/^ *\t/.test(line)) return 'Indent with spaces, not tabs.'
  if (/[:-] +\{[{%]/.test(line)) return QUOTE_TEMPLATE_HINT
  if (/: .*: /.test(line)) return 'Quote a value that holds a colon and a space.'
  return 'Check the indentation and the quotes here and on the line above.'
}

function locator(source: string, file: string, shifts: Map<number, number>): (offset: number) => Required<Place> {
  const starts = [0]
  for (let end = source.indexOf('\n'); end >= 0; end = source.indexOf('\n', end + 1)) starts.push(end + 1)
  return (offset) => {
    let low = 0
    for (let high = starts.length - 1; low < high;) {
      const middle = Math.ceil((low + high) / 2)
      if (starts[middle]! <= offset) low = middle
      else high = middle - 1
    }
    return { file, line: low + 1, column: Math.max(offset - starts[low]! - (shifts.get(low) ?? 0), 0) + 1 }
  }
}
