import { slice } from './access.ts'
import { takes } from './call.ts'
import { braceFormat, pad } from './format.ts'
import { failed } from './limits.ts'
import { join, repeat } from './text.ts'
import { asInteger, asString, isList, itemsOf, lengthOf, truthy } from './types.ts'
import { tuple, type Builtin, type Builtins } from './values.ts'

export const stringMethods: Builtins = {
  capitalize: method('', capitalize),
  casefold: method('', (text) => text.toUpperCase().toLowerCase()),
  center: method('width fillchar?', (text, width, fill = ' ') => center(text, asInteger(width), asString(fill))),
  count: method('sub start? end?', (text, part, start, end) =>
    part === '' ? lengthOf(text) + 1 : within(text, start, end).split(asString(part)).length - 1,
  ),
  endswith: method('suffix start? end?', (text, suffix, start, end) =>
    choices(suffix).some((one) => within(text, start, end).endsWith(one)),
  ),
  expandtabs: method('tabsize?', (text, size = 8) =>
    text.replace(
      /([^\t\n\r]*)\t/g,
      (_, start: string) => start + repeat(' ', asInteger(size) - (lengthOf(start) % asInteger(size)) || 0),
    ),
  ),
  find: finder('indexOf', false),
  format: braceFormat,
  index: finder('indexOf', true),
  isalnum: matcher(/^[\p{L}\p{N}]+$/u),
  isalpha: matcher(/^\p{L}+$/u),
  isascii: matcher(/^\p{ASCII}*$/u),
  isdecimal: matcher(/^\p{Nd}+$/u),
  isdigit: matcher(/^\p{Nd}+$/u),
  isidentifier: matcher(/^[\p{ID_Start}_]\p{ID_Continue}*$/u),
  islower: method('', isLower),
  isnumeric: matcher(/^\p{N}+$/u),
  isspace: matcher(/^\s+$/),
  istitle: method('', (text) => /\p{Lu}/u.test(text) && text === text.replace(/\p{L}+/gu, capitalize)),
  isupper: method('', isUpper),
  join: method('iterable', (text, items) => join(itemsOf(items).map(asString), text)),
  ljust: method('width fillchar?', (text, width, fill = ' ') => pad(text, asInteger(width), '<', asString(fill))),
  lower: method('', (text) => text.toLowerCase()),
  lstrip: method('chars?', (text, characters) => strip(text, characters, 'start')),
  partition: method(
    'sep',
    (text, separator) => partition(text, asString(separator), 'indexOf') ?? tuple([text, '', '']),
  ),
  removeprefix: method('prefix', (text, prefix) =>
    text.startsWith(asString(prefix)) ? text.slice(asString(prefix).length) : text,
  ),
  removesuffix: method('suffix', (text, suffix) =>
    text.endsWith(asString(suffix)) ? text.slice(0, text.length - asString(suffix).length) : text,
  ),
  replace: method('old new count?', (text, old, replacement, count = -1) =>
    replace(text, asString(old), asString(replacement), asInteger(count)),
  ),
  rfind: finder('lastIndexOf', false),
  rindex: finder('lastIndexOf', true),
  rjust: method('width fillchar?', (text, width, fill = ' ') => pad(text, asInteger(width), '>', asString(fill))),
  rpartition: method(
    'sep',
    (text, separator) => partition(text, asString(separator), 'lastIndexOf') ?? tuple(['', '', text]),
  ),
  rsplit: method('sep? maxsplit?', (text, separator = null, most) =>
    split(reverse(text), separator === null ? null : reverse(asString(separator)), most)
      .map(reverse)
      .reverse(),
  ),
  rstrip: method('chars?', (text, characters) => strip(text, characters, 'end')),
  split: method('sep? maxsplit?', split),
  splitlines: method('keepends?', (text, keepEnds = false) => splitLines(text, truthy(keepEnds))),
  startswith: method('prefix start? end?', (text, prefix, start, end) =>
    choices(prefix).some((one) => within(text, start, end).startsWith(one)),
  ),
  strip: method('chars?', (text, characters) => strip(text, characters)),
  swapcase: method('', (text) =>
    text.replace(/\p{L}/gu, (letter) => (isLower(letter) ? letter.toUpperCase() : letter.toLowerCase())),
  ),
  title: method('', (text) => text.replace(/\p{L}+/gu, capitalize)),
  upper: method('', (text) => text.toUpperCase()),
  zfill: method('width', (text, width) =>
    text.replace(
      /^([-+]?)([^]*)/,
      (_, sign: string, rest: string) => sign + pad(rest, asInteger(width) - sign.length, '>', '0'),
    ),
  ),
}

export function capitalize(text: string): string {
  return text.toLowerCase().replace(/^./u, (first) => first.toUpperCase())
}

export function center(text: string, width: number, fill: string): string {
  const length = lengthOf(text)
  const room = width - length
  return pad(pad(text, length + Math.floor(room / 2) + (room & width & 1), '>', fill), width, '<', fill)
}

export function isLower(text: string): boolean {
  return text === text.toLowerCase() && text !== text.toUpperCase()
}

export function isUpper(text: string): boolean {
  return text === text.toUpperCase() && text !== text.toLowerCase()
}

export function replace(text: string, old: string, replacement: string, count: number): string {
  const parts = old === '' ? ['', ...text, ''] : text.split(old)
  if (count < 0 || count >= parts.length - 1) return join(parts, replacement)
  return join([...parts.slice(0, count), parts.slice(count).join(old)], replacement)
}

export function reverse(text: string): string {
  return Array.from(text).reverse().join('')
}

export function splitLines(text: string, keepEnds = false): string[] {
  const lines = text.matchAll(/(?=[^])([^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*)(?:\r\n|[^]|$)/g)
  return Array.from(lines, (line) => line[keepEnds ? 0 : 1]!)
}

export function strip(text: string, characters: unknown = null, side?: 'start' | 'end'): string {
  if (characters === null) return side === 'start' ? text.trimStart() : side === 'end' ? text.trimEnd() : text.trim()
  const set = asString(characters)
  let [start, end] = [0, text.length]
  if (side !== 'end') while (start < end && set.includes(text[start]!)) start++
  if (side !== 'start') while (start < end && set.includes(text[end - 1]!)) end--
  return text.slice(start, end)
}

function split(text: string, separator: unknown = null, most: unknown = -1): string[] {
  const limit = asInteger(most)
  if (separator === null) {
    const words = [...text.matchAll(/\S+/g)]
    const rest = words[limit]
    return rest ? [...words.slice(0, limit).map(([word]) => word), text.slice(rest.index)] : words.map(([word]) => word)
  }
  if (separator === '')
    throw failed('A string cannot be split at an empty separator.', 'For its characters, use `| list`.')
  const parts = text.split(asString(separator))
  return limit < 0 || limit >= parts.length
    ? parts
    : [...parts.slice(0, limit), parts.slice(limit).join(asString(separator))]
}

function partition(text: string, separator: string, search: 'indexOf' | 'lastIndexOf'): unknown {
  const at = text[search](separator)
  return at < 0 ? undefined : tuple([text.slice(0, at), separator, text.slice(at + separator.length)])
}

function finder(search: 'indexOf' | 'lastIndexOf', mustFind: boolean): Builtin {
  return method('sub start? end?', (text, part, start, end) => {
    const range = within(text, start, end)
    const at = range[search](asString(part))
    if (at < 0 && mustFind) throw failed('The substring was not found.')
    return at < 0 ? -1 : lengthOf(within(text, 0, start ?? 0)) + lengthOf(range.slice(0, at))
  })
}

function within(text: string, start: unknown, end: unknown): string {
  return start === undefined && end === undefined ? text : asString(slice(text, [start, end]))
}

function choices(value: unknown): string[] {
  return (isList(value) ? value : [value]).map(asString)
}

function matcher(pattern: RegExp): Builtin {
  return method('', (text) => pattern.test(text))
}

function method(signature: string, run: (text: string, ...args: unknown[]) => unknown): Builtin {
  return takes(`self ${signature}`, (text, ...args) => run(asString(text), ...args))
}
