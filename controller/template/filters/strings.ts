import { shellQuote } from '#lib/data.ts'
import { oneOf, takes } from '../values/call.ts'
import { percentFormat } from '../values/format.ts'
import { entriesOf } from '../values/lazy.ts'
import { failed } from '../values/limits.ts'
import { capitalize, center, replace, splitLines, stringMethods, strip } from '../values/string-methods.ts'
import { join, repeat, toText } from '../values/text.ts'
import { asInteger, asString, truthy } from '../values/types.ts'
import { tuple, type Builtin, type Builtins } from '../values/values.ts'

const HTML_ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&#34;', "'": '&#39;' }
const COMMENT_STYLES = {
  plain: ['', '# ', ''],
  erlang: ['', '% ', ''],
  c: ['', '// ', ''],
  cblock: ['/*', ' * ', ' */'],
  xml: ['<!--', ' - ', '-->'],
} as const

const escape = onText('', escapeHtml)

export const stringFilters: Builtins = {
  capitalize: onText('', capitalize),
  center: onText('width?', (text, width = 80) => center(text, asInteger(width), ' ')),
  comment: onText('style? decoration? beginning? end? prefix? postfix? prefix_count? postfix_count?', comment),
  escape,
  e: escape,
  forceescape: escape,
  format: ({ args: [text, ...values], named }) =>
    percentFormat(toText(text), named.size > 0 ? Object.fromEntries(named) : tuple(values)),
  indent: takes('s width? first? blank?', indent),
  lower: onText('', (text) => text.toLowerCase()),
  quote: takes('value', (value) => shellQuote(value === null ? '' : toText(value))),
  replace: onText('old new count?', (text, old, replacement, count) =>
    replace(text, toText(old), toText(replacement), asInteger(count ?? -1)),
  ),
  split: (call) => stringMethods.split!(call),
  striptags: onText('', (text) =>
    text
      .replace(/<!--[^]*?-->|<[^>]*>/g, '')
      .trim()
      .replace(/\s+/g, ' '),
  ),
  title: onText('', (text) => text.replace(/[^-\s({[<]+/g, capitalize)),
  trim: onText('chars?', (text, characters) => strip(text, characters)),
  truncate: onText('length? killwords? end? leeway?', truncate),
  upper: onText('', (text) => text.toUpperCase()),
  xmlattr: takes('d autospace?', xmlAttributes),
  wordcount: onText('', (text) => text.match(/[\p{L}\p{N}_]+/gu)?.length ?? 0),
  wordwrap: onText('width? break_long_words? wrapstring? break_on_hyphens?', (text, ...args) => {
    const [width = 79, breakLong = true, newline, atHyphens = true] = args
    const lines = splitLines(text).flatMap((line) => wrap(line, asInteger(width), truthy(breakLong), truthy(atHyphens)))
    return join(lines, asString(newline ?? '\n'))
  }),
}

export function onText(signature: string, run: (text: string, ...args: unknown[]) => unknown): Builtin {
  return takes(`value ${signature}`, (value, ...args) => run(toText(value), ...args))
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => HTML_ESCAPES[character]!)
}

function xmlAttributes(dict: unknown, spaceFirst: unknown = true): string {
  const given = entriesOf(dict).filter(([, value]) => value !== null)
  if (given.some(([name]) => /[\s/>=]/.test(name)))
    throw failed('The name of an attribute has a space, `/`, `>` or `=`.')
  const text = given.map(([name, value]) => ` ${escapeHtml(name)}="${escapeHtml(toText(value))}"`).join('')
  return truthy(spaceFirst) ? text : text.slice(1)
}

function indent(text: unknown, width: unknown = 4, first: unknown = false, blank: unknown = false): string {
  const margin = typeof width === 'string' ? width : repeat(' ', asInteger(width))
  const isIndented = (line: string, index: number) => (index === 0 ? truthy(first) : line !== '' || truthy(blank))
  const lines = splitLines(`${asString(text)}\n`).map((line, index) => (isIndented(line, index) ? margin + line : line))
  return join(lines, '\n')
}

function truncate(text: string, ...args: unknown[]): string {
  const [length = 255, killWords = false, end = '...', leeway = 5] = args
  const room = asInteger(length) - asString(end).length
  if (room < 0) throw failed('`truncate` needs a length that has room for its ending.')
  if (text.length <= asInteger(length) + asInteger(leeway)) return text
  const kept = text.slice(0, room)
  return (truthy(killWords) ? kept : kept.replace(/ [^ ]*$/, '')) + asString(end)
}

function wrap(paragraph: string, width: number, breakLong: boolean, atHyphens: boolean): string[] {
  if (width < 1) throw failed('`wordwrap` needs a width of at least 1.')
  const lines: string[] = []
  let line = ''
  for (let chunk of paragraph.split(!atHyphens ? /(\s+)/ : /(\s+)|(?<=\p{L}{2}-)(?=\p{L}-?\p{L})/u).filter(Boolean)) {
    while (line.length + chunk.length > width && (breakLong || line)) {
      const taken = breakLong && chunk.length > width ? width - line.length : 0
      lines.push((line + chunk.slice(0, taken)).trimEnd())
      line = ''
      chunk = chunk.slice(taken).trimStart()
    }
    line += chunk
  }
  return line.trim() || lines.length === 0 ? [...lines, line.trimEnd()] : lines
}

function comment(text: string, style: unknown = 'plain', mark?: unknown, ...options: unknown[]): string {
  const [first, middle, last] = oneOf<readonly [string, string, string]>(COMMENT_STYLES, style, 'style of `comment`')
  const decoration = toText(mark ?? middle)
  const bare = decoration.trimEnd()
  const [beginning = first, end = last, prefix = bare, postfix = bare, prefixCount = 1, postfixCount = 1] = options
  return [
    beginning ? `${toText(beginning)}\n` : '',
    prefix ? repeat(prefix === '\n' ? prefix : `${toText(prefix)}\n`, asInteger(prefixCount)) : '',
    (decoration + replace(text, '\n', `\n${decoration}`, -1)).replaceAll(`${decoration}\n`, () => `${bare}\n`),
    repeat(`\n${toText(postfix)}`, asInteger(postfixCount)),
    end ? `\n${toText(end)}` : '',
  ].join('')
}
