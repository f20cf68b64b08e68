import { NodemendError } from '#lib/errors.ts'
import { decodeEscapes } from './escapes.ts'

const JINJA_BLOCKS = [
  ['{{', '}}'],
  ['{%', '%}'],
  ['{#', '#}'],
] as const

interface Word {
  text: string
  /** The spaces and newlines that follow it. */
  gap: string
}

/**
 * Ansible's `key=value` arguments. `rest` is the text without them. With `freeForm`, only those keys are arguments,
 * and any other `a=b` belongs to the command.
 */
export function parseKeyValues(
  text: string,
  { freeForm }: { freeForm?: string[] } = {},
): { values: Record<string, string>; rest: string } {
  const values = new Map<string, string>()
  const kept: Word[] = []
  const words = splitWords(text)
  for (const word of words) {
    const pair = pairOf(word.text)
    if (pair && (!freeForm || freeForm.includes(pair.key))) {
      values.set(pair.key, pair.value)
      // Two lines of a script must not become one.
      const previous = kept.at(-1)
      if (previous && !previous.gap.includes('\n') && (word.gap.includes('\n') || word === words.at(-1))) {
        previous.gap = word.gap
      }
    } else if (word.text === '\\' && word.gap.startsWith('\n')) kept.push({ text: '', gap: word.gap.slice(1) })
    else kept.push(word)
  }
  const rest = /^[ \n]*/.exec(text)![0] + kept.map((word) => word.text + word.gap).join('')
  return { values: Object.fromEntries(values), rest: rest.trim() === '' ? '' : rest }
}

/** Splits at spaces and newlines, except inside quotes and Jinja blocks. */
function splitWords(text: string): Word[] {
  const words: Word[] = []
  let pending = ''
  let quote: string | undefined
  let depths = [0, 0, 0]
  for (const [, chunk = '', gap = ''] of text.matchAll(/([^ \n]+)([ \n]*)/g)) {
    for (const [mark] of chunk.matchAll(/(?<!\\)["']/g)) quote = quote === mark ? undefined : (quote ?? mark)
    depths = JINJA_BLOCKS.map(([open, close], index) =>
      Math.max(0, depths[index]! + chunk.split(open).length - chunk.split(close).length),
    )
    if (quote || depths.some(Boolean)) pending += chunk + gap
    else {
      words.push({ text: pending + chunk, gap })
      pending = ''
    }
  }
  if (pending === '') return words
  const opener = quote ? `${quote} quote` : JINJA_BLOCKS[depths.findIndex(Boolean)]![0]
  throw new NodemendError('invalid-argument', `A ${opener} in the arguments is never closed.`, {
    hint: 'Close it, or give the arguments as a mapping (a command goes under `cmd`).',
  })
}

function pairOf(word: string): { key: string; value: string } | undefined {
  const text = decodeEscapes(word)
  const equals = text.search(/(?<=[^\\])=/)
  // The sign may belong to a template, as in `{{ dict(a=1) }}`.
  if (equals < 0 || /\{[{%](?!.*[%}]\})/s.test(text.slice(0, equals))) return undefined
  const value = text.slice(equals + 1).trim()
  const isQuoted = /^(["']).*(?<!\\)\1$/s.test(value)
  return { key: text.slice(0, equals).trim(), value: isQuoted ? value.slice(1, -1) : value }
}
