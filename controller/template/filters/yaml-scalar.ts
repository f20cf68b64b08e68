import { typePlainScalar } from '../../files/yaml-scalar.ts'
import { hexEscape, toText } from '../values/text.ts'

const UNPRINTABLE = /[^\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u
const NOT_PLAIN = /^(?:[ #,[\]{}&*!|>'"%@`]|[-?:](?: |$)|---|\.\.\.)|:(?: |$)| #| $|\n/
const OTHER_TYPE =
  /^(?:<<|=|\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?(?:[Tt]| +)\d\d?:\d\d:\d\d(?:\.\d*)?(?: *(?:Z|[-+]\d\d?(?::\d\d)?))?)$/
const ESCAPES: Record<string, string> = {
  '\0': '0',
  '\x07': 'a',
  '\b': 'b',
  '\t': 't',
  '\n': 'n',
  '\v': 'v',
  '\f': 'f',
  '\r': 'r',
  '\x1b': 'e',
  '"': '"',
  '\\': '\\',
  '\x85': 'N',
  '\u2028': 'L',
  '\u2029': 'P',
}

/** A scalar in the style that libyaml picks for it, before any folding. */
export function scalarText(value: unknown, inFlow: boolean): string {
  if (value === null || value === undefined) return 'null'
  if (typeof value === 'boolean') return String(value)
  if (typeof value !== 'string')
    return toText(value)
      .replace(/inf|nan/, '.$&')
      .replace(/^(-?\d+)e/, '$1.0e')
  if (UNPRINTABLE.test(value) || / \n|\n /.test(value)) return `"${Array.from(value, escape).join('')}"`
  const isPlain =
    !NOT_PLAIN.test(value) &&
    !(inFlow && /[,?[\]{}:]/.test(value)) &&
    !OTHER_TYPE.test(value) &&
    typePlainScalar(value) === value
  return isPlain ? value : `'${value.replaceAll("'", "''")}'`
}

function escape(character: string): string {
  if (ESCAPES[character]) return `\\${ESCAPES[character]}`
  if (!UNPRINTABLE.test(character)) return character
  return hexEscape(character).replace(/[a-f]/g, (digit) => digit.toUpperCase())
}
