import { decodeEscapes } from '../files/escapes.ts'
import { float, type WholeFloat } from '../files/float.ts'

const DEEPEST_NESTING = 100
const TOKEN =
  /[ \t]*(?:#.*|([rub]?(?:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*')|(?:\de[-+]|[\w.])+|[^ \t'"]))/giy
const STRING = /^([rub]?)("""|'''|"|')(.*)\2$/is
const INTEGER = /^(?:0(?:_?0)*|[1-9](?:_?\d)*|0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+)$/i
const FLOAT = /^(?:(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+)$/i
const CONSTANTS = new Map([
  ['True', true],
  ['False', false],
  ['None', null],
])

class NotALiteral extends Error {}

/** An INI value: what Python's `ast.literal_eval` makes of it, or else the text. So `true` and `0644` are text. */
export function typeIniValue(text: string): unknown {
  if (!/^\s*(?:[-+\d.'"[({]|True|False|None|[rub]['"])/i.test(text)) return text
  const matches = [...text.trimEnd().matchAll(TOKEN)]
  if (matches.map(([source]) => source).join('') !== text.trimEnd()) return text
  // Reversed, so that the next token is popped.
  const tokens = matches.flatMap((match) => match[1] ?? []).reverse()
  try {
    return readTuple(tokens, undefined, 0)
  } catch (error) {
    if (error instanceof NotALiteral) return text
    throw error
  }
}

/** Without a comma it is not a tuple, but the value itself. */
function readTuple(tokens: string[], closer: string | undefined, depth: number): unknown {
  const first = readValue(tokens, depth)
  if (take(tokens, closer)) return first
  if (!take(tokens, ',')) throw new NotALiteral()
  return [first, ...readItems(tokens, closer, () => readValue(tokens, depth))]
}

function readValue(tokens: string[], depth: number): unknown {
  const token = tokens.pop()
  if (token === undefined || depth > DEEPEST_NESTING) throw new NotALiteral()
  if (token === '(') return take(tokens, ')') ? [] : readTuple(tokens, ')', depth + 1)
  if (token === '[') return readItems(tokens, ']', () => readValue(tokens, depth + 1))
  if (token === '{') return readBraces(tokens, depth + 1)
  if (token === '-') return numberOf(tokens.pop() ?? '', -1)
  if (token === '+') return numberOf(tokens.pop() ?? '')
  if (CONSTANTS.has(token)) return CONSTANTS.get(token)
  if (!STRING.test(token)) return numberOf(token)
  let text = stringOf(token)
  while (STRING.test(tokens.at(-1) ?? '')) text += stringOf(tokens.pop()!)
  return text
}

/** A dict, or a set, which becomes a list. Neither can hold a collection as a key, so `{{ 1 }}` stays a template. */
function readBraces(tokens: string[], depth: number): unknown {
  const items = readItems(tokens, '}', () => {
    const key = readValue(tokens, depth)
    if (typeof key?.valueOf() === 'object') throw new NotALiteral()
    return take(tokens, ':') ? [key, readValue(tokens, depth)] : [key]
  })
  if (items.every((item) => item.length === 2)) return Object.fromEntries(items)
  if (items.every((item) => item.length === 1)) return [...new Set(items.flat())]
  throw new NotALiteral()
}

function readItems<T>(tokens: string[], closer: string | undefined, readItem: () => T): T[] {
  const items: T[] = []
  while (!take(tokens, closer)) {
    items.push(readItem())
    if (tokens.at(-1) !== closer && !take(tokens, ',')) throw new NotALiteral()
  }
  return items
}

function take(tokens: string[], expected: string | undefined): boolean {
  if (tokens.at(-1) !== expected) return false
  tokens.pop()
  return true
}

function stringOf(token: string): string {
  const [, prefix = '', , body = ''] = STRING.exec(token)!
  return prefix.toLowerCase() === 'r' ? body : decodeEscapes(body, { octal: true })
}

function numberOf(token: string, sign = 1): number | WholeFloat {
  const value = sign * Number(token.replaceAll('_', '')) + 0
  if (INTEGER.test(token) && Number.isSafeInteger(value)) return value
  if (FLOAT.test(token.replace(/(?<=\d)_(?=\d)/g, '')) && Number.isFinite(value)) return float(value)
  throw new NotALiteral()
}
