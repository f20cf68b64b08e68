// Python's `%` and `str.format`.
import { member, memberAtPath } from './access.ts'
import { checkCharacters, failed } from './limits.ts'
import { padExponent, repeat, repr, toText } from './text.ts'
import { asInteger, asNumber, asString, isFloat, isMapping, isNumber, lengthOf } from './types.ts'
import { defined, Tuple, type Call } from './values.ts'

const PERCENT_FIELD = /%(?:\(([^)]*)\))?([-+ #0]*)(\d*)(?:\.(\d*))?([^]?)/g
const BRACE_FIELD = /\{\{|\}\}|\{([^{}!:]*)(?:!([rs]))?(?::((?:[^{}]|\{\w*\})*))?\}|[{}]/g
const SPECIFICATION = /^(?:([^])?([<>^=]))?([-+ ])?(#)?(0)?(\d*)([,_])?(?:\.(\d+))?([bdeEfFgGosxX%])?$/u
const BASES: Record<string, number> = { b: 2, o: 8, d: 10, x: 16, X: 16 }
const MOST_PLACES = 100

/** `'%s' % values`, and the `format` filter. */
export function percentFormat(text: string, values: unknown): string {
  const queue = values instanceof Tuple ? [...values] : [values]
  let size = 0
  const result = text.replace(
    PERCENT_FIELD,
    (field, key: string | undefined, flags: string, width: string, precision: string | undefined, type: string) => {
      if (type === '%') return '%'
      if (!/[srdiouxXeEfFgG]/.test(type))
        throw failed(`\`${field}\` is not a supported format.`, 'Write `%%` for a percent sign.')
      if (key === undefined && queue.length === 0) throw failed('The format has more fields than values.')
      const value = key === undefined ? queue.shift() : member(values, key)
      const piece = formatPercentField(value, flags, width, precision === undefined ? '' : `.${precision || 0}`, type)
      checkCharacters((size += piece.length))
      return piece
    },
  )
  if (queue.length > 0 && !isMapping(values)) throw failed('The format has fewer fields than values.')
  return result
}

function formatPercentField(value: unknown, flags: string, width: string, precision: string, type: string): string {
  const flag = (character: string) => (flags.includes(character) ? character : '')
  if (type === 's' || type === 'r')
    return formatValue(type === 's' ? toText(value) : repr(value), `${flag('-') ? '<' : '>'}${width}${precision}`)
  const start = `${flag('-') && '<'}${flag('+') || flag(' ')}${flag('#')}${flag('-') ? '' : flag('0')}${width}`
  if ('diu'.includes(type)) return formatValue(Math.trunc(asNumber(value)), `${start}d`)
  return formatValue(value, start + precision + type)
}

/** `'{}'.format(value)`. */
export function braceFormat({ args: [text, ...values], named }: Call): string {
  let next = 0
  let size = 0
  const valueOf = (field: string) => {
    const [, name = '', path] = /^([^.[]*)(.*)$/s.exec(field)!
    const value = /^\d*$/.test(name) ? values[name ? Number(name) : next++] : named.get(name)
    if (value === undefined) throw failed(`The format has no value for \`{${field}}\`.`)
    return defined(path ? memberAtPath(value, path.replace(/\[(.*?)\]/g, '.$1').slice(1)) : value)
  }
  return asString(text).replace(
    BRACE_FIELD,
    (token, field?: string, conversion?: string, specification: string = '') => {
      if (token === '{{' || token === '}}') return token[0]!
      if (field === undefined)
        throw failed(`The format has a single \`${token}\`.`, 'Double it to get the character itself.')
      const value = valueOf(field)
      const converted = conversion === 'r' ? repr(value) : conversion === 's' ? toText(value) : value
      const filledIn = specification.replace(/\{(\w*)\}/g, (_, inner: string) => toText(valueOf(inner)))
      const piece = formatValue(converted, filledIn)
      checkCharacters((size += piece.length))
      return piece
    },
  )
}

function formatValue(value: unknown, specification: string): string {
  if (specification === '') return toText(value)
  const parts = SPECIFICATION.exec(specification)
  if (!parts) throw failed(`\`${specification}\` is not a supported format.`)
  const [, fill, align, sign = '-', alternate, zero, width, grouping, precision, type] = parts
  const filler = fill ?? zero ?? ' '
  if (type === 's' || (!type && !isNumber(value))) {
    return pad(asString(value).slice(0, precision ? Number(precision) : undefined), Number(width), align ?? '<', filler)
  }
  const number = asNumber(value)
  let digits = digitsOf(value, type, precision === undefined ? undefined : Number(precision))
  if (grouping) digits = digits.replace(/^\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, grouping))
  const prefix =
    (number < 0 ? '-' : sign.replace('-', '')) + (alternate && type && 'boxX'.includes(type) ? `0${type}` : '')
  if (align === '=' || (zero && !align)) return prefix + pad(digits, Number(width) - prefix.length, '>', filler)
  return pad(prefix + digits, Number(width), align ?? '>', filler)
}

function digitsOf(value: unknown, type: string | undefined, precision: number | undefined): string {
  const size = Math.abs(asNumber(value))
  if (!type && precision === undefined) return (isFloat(value) ? toText(value) : String(size)).replace('-', '')
  const kind = type?.toLowerCase() ?? 'g'
  let digits: string
  if (BASES[kind]) digits = Math.abs(asInteger(value)).toString(BASES[kind])
  else if (kind === 'f') digits = toFixed(size, precision ?? 6)
  else if (kind === '%') digits = `${toFixed(size * 100, precision ?? 6)}%`
  else if (kind === 'e') digits = padExponent(size.toExponential(precision ?? 6))
  else digits = toGeneral(size, Math.max(precision ?? 6, 1))
  return type && type !== kind ? digits.toUpperCase() : digits
}

function toGeneral(size: number, precision: number): string {
  const scientific = size.toExponential(precision - 1)
  const exponent = Number(scientific.split('e')[1])
  const digits =
    exponent < -4 || exponent >= precision ? padExponent(scientific) : toFixed(size, precision - 1 - exponent)
  return digits.replace(/(?:\.0*|(\.\d*?)0+)(?=e|$)/, '$1')
}

/** Python rounds an exact half to the even neighbour; JavaScript rounds it up. */
export function toFixed(value: number, places: number): string {
  const exact = value.toFixed(MOST_PLACES)
  const cut = exact.indexOf('.') + 1 + places
  const shorter = exact.slice(0, cut).replace(/\.$/, '')
  return /^50*$/.test(exact.slice(cut)) && /[02468]$/.test(shorter) ? shorter : value.toFixed(places)
}

export function pad(text: string, width: number, align: string, fill: string): string {
  const room = Math.max(width - lengthOf(text), 0)
  const left = align === '<' ? 0 : align === '^' ? Math.floor(room / 2) : room
  return repeat(fill, left) + text + repeat(fill, room - left)
}
