import { float, type WholeFloat } from './float.ts'

const NULL = /^(?:|~|null|Null|NULL)$/
const TRUE = /^(?:yes|Yes|YES|true|True|TRUE|on|On|ON)$/
const FALSE = /^(?:no|No|NO|false|False|FALSE|off|Off|OFF)$/
const INTEGER = /^(?:0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(?::[0-5]?\d)*)$/
const FLOAT = /^(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$|^[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*$/

/** Types an unquoted scalar by YAML 1.1, as PyYAML does. Dates stay text. */
export function typePlainScalar(text: string): string | number | WholeFloat | boolean | null {
  if (NULL.test(text)) return null
  if (TRUE.test(text)) return true
  if (FALSE.test(text)) return false
  if (/^\.(?:nan|NaN|NAN)$/.test(text)) return NaN
  const sign = text.startsWith('-') ? -1 : 1
  const unsigned = text.replace(/^[-+]/, '')
  if (/^\.(?:inf|Inf|INF)$/.test(unsigned)) return sign * Infinity
  if (FLOAT.test(text)) return float(sign * magnitudeOf(unsigned))
  // Eight groups are an IPv6 address, which nobody means as a number in base 60.
  if (!INTEGER.test(unsigned) || unsigned.split(':').length === 8) return text
  const integer = magnitudeOf(unsigned.replace(/^0(?=[\d_])/, '0o0'))
  // Rounding would lose digits of an id.
  return Number.isSafeInteger(integer) ? sign * integer || 0 : text
}

function magnitudeOf(digits: string): number {
  const groups = digits.replaceAll('_', '').split(':')
  return groups.reduce((total, group) => total * 60 + Number(group), 0)
}
