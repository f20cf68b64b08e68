// INI and CSV text, as Python's configparser and csv read it.
import { takes } from '../values/call.ts'
import { entriesOf } from '../values/lazy.ts'
import { failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { asString, itemsOf, truthy } from '../values/types.ts'
import type { Builtins } from '../values/values.ts'

type Section = Map<string, string | null>

export const tableFilters: Builtins = {
  from_ini: takes('obj', (text) => {
    const sections = [...readIni(asString(text))].filter(([name, keys]) => name !== 'DEFAULT' || keys.size > 0)
    return Object.fromEntries(sections.map(([name, keys]) => [name, Object.fromEntries(keys)]))
  }),
  to_ini: takes('obj', (sections) => {
    const line = ([key, value]: [string, unknown]) => `${key} = ${toText(value).replaceAll('\n', '\n\t')}\n`
    const sorted = entriesOf(sections).sort(([a], [b]) => Number(b === 'DEFAULT') - Number(a === 'DEFAULT'))
    return sorted.map(([name, keys]) => `[${name}]\n${entriesOf(keys).map(line).join('')}`).join('\n')
  }),
  from_csv: takes('data dialect? fieldnames? delimiter? skipinitialspace?', (text, dialect, names, delimiter, skip) => {
    const rows = readCsv(asString(text), asString(delimiter ?? (dialect === 'excel-tab' ? '\t' : ',')), truthy(skip))
    const fields = itemsOf(names ?? rows.shift() ?? []).map(toText)
    return rows.map((row) => Object.fromEntries(fields.map((name, index) => [name, row[index] ?? null])))
  }),
}

/** Every section also has the keys of `DEFAULT`. */
export function readIni(text: string, { lowerKeys = false, bareKeys = false } = {}): Map<string, Section> {
  const sections = new Map<string, Section>()
  let section: Section | undefined
  let open: { key: string; indent: number; gap: string } | undefined
  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const line = raw.trim()
    if (line === '' && open) open.gap += '\n'
    if (/^(?:[#;]|$)/.test(line)) continue
    const indent = raw.search(/\S/)
    const header = /^\[(.+)\]/.exec(line)?.[1]
    const [, name = '', value] = /^([^=:]*)(?:[=:](.*))?/s.exec(line)!
    const key = lowerKeys ? name.trim().toLowerCase() : name.trim()
    if (section && open && indent > open.indent) {
      section.set(open.key, `${section.get(open.key) ?? ''}${open.gap}${line}`)
      open.gap = '\n'
    } else if (header !== undefined && !sections.has(header)) {
      sections.set(header, (section = new Map()))
      open = undefined
    } else if (header === undefined && section && key && !section.has(key) && (value !== undefined || bareKeys)) {
      section.set(key, value?.trim() ?? null)
      open = { key, indent, gap: '\n' }
    } else throw failed(`Line ${index + 1} of the INI text is neither a new section nor a new key in one.`)
  }
  const defaults = sections.get('DEFAULT') ?? []
  return new Map(Array.from(sections, ([name, keys]) => [name, new Map([...defaults, ...keys])]))
}

/** Empty lines give no row. */
export function readCsv(text: string, delimiter: string, skipSpaces = false): string[][] {
  if (delimiter.length !== 1) throw failed('The delimiter of CSV must be one character.')
  const mark = delimiter.replace(/\W/, '\\$&')
  const field = new RegExp(
    `${skipSpaces ? ' *' : ''}(?:"((?:[^"]|"")*)")?([^${mark}\\r\\n]*)(${mark}|[\\r\\n]+|$)`,
    'g',
  )
  const rows: string[][] = [[]]
  for (const [whole, quoted = '', plain, end] of text.replace(/^\ufeff?[\r\n]*/, '').matchAll(field)) {
    if (whole === '' && rows.at(-1)!.length === 0) break
    rows.at(-1)!.push(quoted.replaceAll('""', '"') + plain)
    if (end !== delimiter) rows.push([])
  }
  return rows.slice(0, -1)
}
