// Reads TOML, with the place of everything in the text. It goes on after an error, to tell what a damaged file still says.
import { lineEnd, nextLine, type Range } from './splice.ts'

/** A number or a date that JavaScript has no value for stays text. */
export type TomlValue = string | number | boolean | TomlValue[] | { [key: string]: TomlValue }

/** Its range is that of the value. An inline table gives a setting for each of its keys. */
export interface TomlSetting extends Range {
  path: string[]
  value: TomlValue
  /** Where its key starts. */
  key: number
  /** Those of a list. */
  items?: Range[]
  isInline?: boolean
}

/** Its range is that of the header. The keys above the first header are in a table with an empty path. */
export interface TomlTable extends Range {
  path: string[]
  settings: TomlSetting[]
}

export interface Toml {
  tables: TomlTable[]
  settings: TomlSetting[]
  /** The reasons never quote a value, which may be a password. */
  errors: { at: number; reason: string }[]
}

interface Reader {
  text: string
  at: number
}

type Parsed = Pick<TomlSetting, 'value' | 'items'> & { inner?: TomlSetting[] }

class Malformed extends Error {}

const SPACE = /[ \t]*/y
const BLANKS = /(?:[\s\uFEFF]+|#.*)*/y
const STRING = /"""(?:\\[^]|[^\\])*?"{3,5}|'''[^]*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'/y
const BARE_VALUE = /(?:true|false|[-+]?(?:inf|nan)|[-+]?\d(?:[\w.:+-]| (?=\d\d:))*)(?![\w-])/y
const ESCAPES: Record<string, string> = { b: '\b', t: '\t', n: '\n', f: '\f', r: '\r', e: '\x1b', '"': '"', '\\': '\\' }

export function parseToml(text: string): Toml {
  const reader = { text, at: 0 }
  const toml: Toml = { tables: [{ path: [], start: 0, end: 0, settings: [] }], settings: [], errors: [] }
  const defined = new Set<string>()
  const define = (path: string[], what: string) => {
    if (defined.has(path.join('\0'))) throw new Malformed(`the ${what} ${keyText(path)} is defined twice`)
    defined.add(path.join('\0'))
  }
  // After a damaged header, nobody knows where the keys belong.
  let table = toml.tables[0]
  for (take(reader, BLANKS); reader.at < text.length; take(reader, BLANKS)) {
    const start = reader.at
    let isRead = false
    try {
      if (text[start] === '[') {
        table = undefined
        const path = readHeader(reader)
        endLine(reader)
        isRead = true
        define(path, 'table')
        toml.tables.push((table = { path, start, end: lineEnd(text, start), settings: [] }))
      } else {
        const settings = readSetting(reader, table?.path ?? [])
        endLine(reader)
        isRead = true
        for (const { path } of table ? settings : []) define(path, 'key')
        table?.settings.push(...settings)
      }
    } catch (error) {
      if (!(error instanceof Malformed)) throw error
      toml.errors.push({ at: isRead ? start : reader.at, reason: error.message })
      if (!isRead) reader.at = nextLine(text, start)
    }
  }
  return { ...toml, settings: toml.tables.flatMap(({ settings }) => settings) }
}

export function findSetting({ settings }: Pick<Toml, 'settings'>, path: string[]): TomlSetting | undefined {
  return settings.find((each) => each.path.length === path.length && isBelow(each.path, path))
}

/** Also true of the same path. */
export function isBelow(path: string[], top: string[]): boolean {
  return top.every((key, index) => key === path[index])
}

export function keyText(path: string[]): string {
  return path.map((key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key))).join('.')
}

function readHeader(reader: Reader): string[] {
  const isListed = take(reader, /\[\[?/y) === '[['
  const path = readKey(reader)
  expect(reader, isListed ? /\]\]/y : /\]/y, "the table's name lacks its closing bracket")
  // Each [[table]] is another one.
  return isListed ? [...path, String(reader.at)] : path
}

function readKey(reader: Reader): string[] {
  const path: string[] = []
  do {
    take(reader, SPACE)
    path.push(take(reader, /[\w-]+/y) ?? unquoted(expect(reader, STRING, 'a key is expected')))
    take(reader, SPACE)
  } while (take(reader, /\./y))
  return path
}

function readSetting(reader: Reader, above: string[]): TomlSetting[] {
  const key = reader.at
  const path = [...above, ...readKey(reader)]
  expect(reader, /=[ \t]*/y, '`=` is expected after the key')
  const start = reader.at
  const { inner, ...parsed } = readValue(reader, path)
  return inner?.length ? inner : [{ path, key, start, end: reader.at, ...parsed }]
}

function readValue(reader: Reader, path: string[]): Parsed {
  if (take(reader, /\[/y)) {
    const entries = readEntries(reader, /\]/y, 'list', () => {
      const start = reader.at
      return { value: readValue(reader, path).value, start, end: reader.at }
    })
    return { value: entries.map(({ value }) => value), items: entries.map(({ start, end }) => ({ start, end })) }
  }
  if (take(reader, /\{/y)) {
    const inner = readEntries(reader, /\}/y, 'table', () => readSetting(reader, path)).flat()
    const value = Object.fromEntries(inner.map((each) => [keyText(each.path.slice(path.length)), each.value]))
    return { value, inner: inner.map((each) => ({ ...each, isInline: true })) }
  }
  if (/["']/.test(reader.text[reader.at] ?? ''))
    return { value: unquoted(expect(reader, STRING, 'the text lacks its closing quote')) }
  const word = expect(reader, BARE_VALUE, 'a value is expected: text in quotes, a number, true or false')
  if (word === 'true' || word === 'false') return { value: word === 'true' }
  const number = Number(word.replaceAll('_', ''))
  return { value: Number.isFinite(number) ? number : word }
}

function readEntries<T>(reader: Reader, closing: RegExp, what: string, readEntry: () => T): T[] {
  const entries: T[] = []
  for (take(reader, BLANKS); !take(reader, closing); take(reader, BLANKS)) {
    entries.push(readEntry())
    take(reader, BLANKS)
    if (take(reader, closing)) break
    expect(reader, /,/y, `the ${what} lacks a comma or its closing bracket`)
  }
  return entries
}

function endLine(reader: Reader): void {
  take(reader, SPACE)
  expect(reader, /(?:#[^\n]*)?\r?(?:\n|$)/y, 'the line should end here')
}

function unquoted(source: string): string {
  const marks = /^(?:"""|''')/.test(source) ? 3 : 1
  const body = source.slice(marks, -marks).replace(/^\r?\n/, '')
  if (source[0] === "'") return body
  return body.replace(
    /\\(?:[ \t]*\r?\n\s*|(u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/g,
    (_, code?: string, letter?: string) => {
      if (code) return String.fromCodePoint(parseInt(code.slice(1), 16))
      if (letter && !ESCAPES[letter]) throw new Malformed('the text has a backslash that escapes nothing')
      return letter ? ESCAPES[letter]! : ''
    },
  )
}

function take(reader: Reader, pattern: RegExp): string | undefined {
  pattern.lastIndex = reader.at
  const found = pattern.exec(reader.text)?.[0]
  reader.at += found?.length ?? 0
  return found
}

function expect(reader: Reader, pattern: RegExp, reason: string): string {
  const found = take(reader, pattern)
  if (found === undefined) throw new Malformed(reason)
  return found
}
