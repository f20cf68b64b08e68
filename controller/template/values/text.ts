// Writes values as Python does.
import { WholeFloat } from '../../files/float.ts'
import { Verbatim } from '../../files/verbatim.ts'
import { entriesOf } from './lazy.ts'
import { checkCharacters, checkNesting, failed } from './limits.ts'
import { isList, isMapping, itemsOf, wrongType } from './types.ts'
import { defined, NO_ELSE, OMIT, Time, Tuple } from './values.ts'

const SHORT_ESCAPES: Record<string, string> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t', "'": "\\'" }

/** Python's `str`. */
export function toText(value: unknown): string {
  if (typeof value === 'string') return value
  if (value instanceof Verbatim || value instanceof Time) return value.text
  return value === NO_ELSE ? '' : repr(value)
}

/** Python's `repr`. */
export function repr(value: unknown, depth = 0): string {
  if (typeof value === 'string' || value instanceof Verbatim || value instanceof Time) return quote(toText(value))
  if (value === null || value === undefined) return 'None'
  if (typeof value === 'boolean') return value ? 'True' : 'False'
  if (typeof value === 'number') return numberText(value)
  if (value instanceof WholeFloat) return value.toString()
  checkNesting(depth)
  if (isList(value)) {
    const items = itemsOf(value).map((item) => repr(item, depth + 1))
    return value instanceof Tuple ? `(${join(items, ', ')}${items.length === 1 ? ',' : ''})` : `[${join(items, ', ')}]`
  }
  if (isMapping(value)) {
    const pairs = entriesOf(value).map(([key, item]) => `${quote(key)}: ${repr(item, depth + 1)}`)
    return `{${join(pairs, ', ')}}`
  }
  if (defined(value) === OMIT)
    throw failed('`omit` cannot be turned into text.', 'Make `default(omit)` the last filter.')
  throw wrongType('a value that can be written as text', value)
}

export function join(parts: readonly string[], separator: string): string {
  checkCharacters(parts.reduce((total, part) => total + part.length + separator.length, 0))
  return parts.join(separator)
}

export function repeat(text: string, times: number): string {
  checkCharacters(text.length * times)
  return text.repeat(Math.max(times, 0))
}

export function hexOf(code: number, width: number): string {
  return code.toString(16).padStart(width, '0')
}

/** `\xe9`, `\u20ac` or `\U0001f600`. */
export function hexEscape(character: string): string {
  const code = character.codePointAt(0)!
  return code < 0x100 ? `\\x${hexOf(code, 2)}` : code < 0x10000 ? `\\u${hexOf(code, 4)}` : `\\U${hexOf(code, 8)}`
}

/** Python writes at least two digits of an exponent. */
export function padExponent(text: string): string {
  return text.replace(/e([+-])(\d)$/, 'e$10$2')
}

function numberText(value: number): string {
  if (Number.isInteger(value)) return BigInt(value).toString()
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf'
  return Math.abs(value) < 1e-4 ? padExponent(value.toExponential()) : String(value)
}

function quote(text: string): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'"
  const escaped = text.replace(/[\\'\p{C}\p{Z}]/gu, (character) => {
    if (character === ' ' || (character === "'" && mark === '"')) return character
    return SHORT_ESCAPES[character] ?? hexEscape(character)
  })
  return mark + escaped + mark
}
