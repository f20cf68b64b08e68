import { isDict } from '#lib/data.ts'
import { float } from '../../files/float.ts'
import { failed } from '../values/limits.ts'
import { hexOf, join, repeat, toText } from '../values/text.ts'
import { isNumber } from '../values/types.ts'

export interface JsonStyle {
  indent: string | undefined
  sortKeys: boolean
  asciiOnly: boolean
  afterItem: string
  afterKey: string
}

/** Python's `json.dumps`, for a finished value. */
export function writeJson(value: unknown, style: JsonStyle, depth = 0): string {
  if (typeof value === 'string')
    return style.asciiOnly ? escapeAll(JSON.stringify(value), /[\x7f-\uffff]/g) : JSON.stringify(value)
  if (typeof value !== 'boolean' && isNumber(value))
    return toText(value).replace('inf', 'Infinity').replace('nan', 'NaN')
  const inner = (item: unknown) => writeJson(item, style, depth + 1)
  if (Array.isArray(value)) return enclose('[]', value.map(inner), style, depth)
  if (!isDict(value)) return JSON.stringify(value ?? null)
  const keys = style.sortKeys ? Object.keys(value).sort() : Object.keys(value)
  const pairs = keys.map((key) => inner(key) + style.afterKey + inner(value[key]))
  return enclose('{}', pairs, style, depth)
}

export function escapeAll(json: string, characters: RegExp): string {
  return json.replace(characters, (character) => `\\u${hexOf(character.charCodeAt(0), 4)}`)
}

export function readJson(text: string): unknown {
  // JSON.parse would turn 1.0 into 1, so such numbers go through it as strings, told apart by a mark.
  const marked = text.replace(
    /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|-?\d+(\.\d+)?([eE][-+]?\d+)?/g,
    (token, colon, fraction, exponent) => {
      if (token.startsWith('"')) return colon ? token : `"s${token.slice(1)}`
      return fraction || exponent ? `"f${token}"` : token
    },
  )
  try {
    JSON.parse(text)
    return JSON.parse(marked, (_, value: unknown) =>
      typeof value !== 'string' ? value : value[0] === 'f' ? float(Number(value.slice(1))) : value.slice(1),
    )
  } catch (error) {
    // The parser's own message quotes the text, which may be a secret.
    const position = / at position \d+/.exec(String(error))?.[0] ?? ''
    throw failed(`The text is ${text.trim() ? `not valid JSON${position}` : 'empty, which is not valid JSON'}.`)
  }
}

function enclose(brackets: string, items: string[], { indent, afterItem }: JsonStyle, depth: number): string {
  if (items.length === 0) return brackets
  const newline = (level: number) => (indent === undefined ? '' : `\n${repeat(indent, level)}`)
  return brackets[0] + newline(depth + 1) + join(items, afterItem + newline(depth + 1)) + newline(depth) + brackets[1]
}
