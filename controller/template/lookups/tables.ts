// The lookups that pick a value from an INI or a CSV file.
import { parseKeyValues } from '../../files/key-value.ts'
import { regexFor } from '../filters/regex.ts'
import { readCsv, readIni } from '../filters/tables.ts'
import { oneOf } from '../values/call.ts'
import { descend, failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import type { Builtins, Call } from '../values/values.ts'
import { readNamed } from './files.ts'
import { optionsOf, UNSET } from './options.ts'

const CSV = { file: 'ansible.csv', delimiter: 'TAB', col: 1, keycol: 0, default: UNSET, encoding: 'utf-8' }
const INI = {
  file: 'ansible.ini',
  type: 'ini',
  section: 'global',
  default: '',
  re: false,
  case_sensitive: false,
  allow_no_value: false,
  interpolation: true,
  encoding: 'utf-8',
}

export const tableLookups: Builtins = {
  csvfile: (call) => call.args.flatMap((term) => fromCsv(call, toText(term))),
  ini: (call) => call.args.flatMap((term) => fromIni(call, toText(term))),
}

function fromCsv(call: Call, term: string): unknown {
  const { values, rest } = parseKeyValues(term)
  const { delimiter, col, keycol, ...options } = optionsOf(call, CSV, values)
  const key = rest.trim()
  const row = readCsv(read(call, options), delimiter === 'TAB' ? '\t' : delimiter).find((one) => one.at(keycol) === key)
  if (row && row.at(col) === undefined) throw failed(`The row \`${key}\` of ${options.file} has no column ${col}.`)
  return row?.at(col) ?? options.default ?? []
}

function fromIni(call: Call, term: string): unknown[] {
  // Here a value may have spaces without being quoted.
  const [key = '', ...pairs] = term.trim().split(/\s+(?=\w+=)/)
  const options = optionsOf(
    call,
    INI,
    Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2) as [string, string])),
  )
  const isBare = oneOf({ ini: false, properties: true }, options.type, '`type` of `ini`')
  const text = (isBare ? `[${options.section}]\n` : '') + read(call, options)
  const sections = readIni(text, { lowerKeys: !options.case_sensitive, bareKeys: options.allow_no_value })
  const section = sections.get(options.section)
  if (!section) throw failed(`${options.file} has no section \`${options.section}\`.`)
  const spelled = (name: string) => (options.case_sensitive ? name : name.toLowerCase())
  const valueOf = (name: string): string | undefined =>
    section.get(spelled(name))?.replace(/%%|%\((.*?)\)s/g, (whole, other: string | undefined) => {
      if (!options.interpolation) return whole
      const value = other === undefined ? '%' : descend(other, () => valueOf(other))
      if (value === undefined) throw failed(`\`${name}\` in ${options.file} refers to \`${other}\`, which is not set.`)
      return value
    })
  if (!options.re) return section.has(spelled(key)) ? [valueOf(key) ?? []].flat() : [options.default]
  const names = [...section.keys()].filter((name) => name.search(regexFor(key, false, false)) === 0)
  return names.map((name) => valueOf(name) ?? null)
}

function read(call: Call, { file, encoding }: { file: string; encoding: string }): string {
  if (!/^utf-?8$/i.test(encoding)) throw failed(`\`${call.name}\` reads only UTF-8.`, 'Convert the file with iconv.')
  return readNamed(call, file)
}
