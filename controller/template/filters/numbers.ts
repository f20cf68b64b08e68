import { float } from '../../files/float.ts'
import { oneOf, takes } from '../values/call.ts'
import { toFixed } from '../values/format.ts'
import { failed } from '../values/limits.ts'
import { exactInteger } from '../values/operators.ts'
import { picker, shuffled } from '../values/random.ts'
import { toText } from '../values/text.ts'
import { asInteger, asNumber, isFloat, isNumber, itemsOf, truthy } from '../values/types.ts'
import type { Builtins } from '../values/values.ts'

const UNITS = 'BKMGTPEZY'
const BASE_OF_PREFIX: Record<string, number> = { '0b': 2, '0o': 8, '0x': 16 }

export const numberFilters: Builtins = {
  abs: takes('value', (value) => likeInput(value, Math.abs(asNumber(value)))),
  float: takes('value default?', (value, fallback = float(0)) => {
    const number = toNumber(value)
    return number === undefined ? fallback : float(number)
  }),
  int: takes('value default? base?', (value, fallback = 0, base = 10) => {
    const number = (typeof value === 'string' ? parseInteger(value, asInteger(base)) : undefined) ?? toNumber(value)
    return number === undefined || !Number.isFinite(number) ? fallback : exactInteger(Math.trunc(number))
  }),
  round: takes('value precision? method?', round),
  pow: takes('x y', (x, y) => float(asNumber(x) ** asNumber(y))),
  root: takes('x base?', (x, base = 2) =>
    float(base === 2 ? Math.sqrt(asNumber(x)) : asNumber(x) ** (1 / asNumber(base))),
  ),
  log: takes('x base?', (x, base = Math.E) =>
    float(base === 10 ? Math.log10(asNumber(x)) : Math.log(asNumber(x)) / Math.log(asNumber(base))),
  ),
  random: takes('end start? step? seed?', (end, start, step, seed) => {
    const pick = picker(seed)
    if (!isNumber(end)) return itemsOf(end)[pick(itemsOf(end).length)]
    const [first, stride] = [asInteger(start ?? 0), asInteger(step ?? 1) || 1]
    return first + stride * pick(Math.ceil((asInteger(end) - first) / stride))
  }),
  shuffle: takes('items seed?', (items, seed) => shuffled(itemsOf(items), picker(truthy(seed) ? seed : null))),
  filesizeformat: takes('value binary?', fileSize),
  human_readable: takes('size isbits? unit?', humanReadable),
  human_to_bytes: takes('size default_unit? isbits?', humanToBytes),
}

function likeInput(input: unknown, result: number): unknown {
  return isFloat(input) ? float(result) : result
}

function toNumber(value: unknown): number | undefined {
  if (isNumber(value)) return Number(value)
  if (typeof value !== 'string') return undefined
  const text = value.trim().replace(/(?<=\d)_(?=\d)/g, '')
  if (/^[-+]?(?:inf|infinity|nan)$/i.test(text)) return Number(text.replace(/inf.*/i, 'Infinity'))
  return /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text) ? Number(text) : undefined
}

function parseInteger(text: string, base: number): number | undefined {
  const [, sign = '', prefix = '', rest = ''] = /^([-+]?)(0[box])?(\w+)$/.exec(text.trim().toLowerCase()) ?? []
  const radix = base || (BASE_OF_PREFIX[prefix] ?? 10)
  const digits = (BASE_OF_PREFIX[prefix] === radix ? rest : prefix + rest).replaceAll('_', '')
  return digits && Array.from(digits).every((digit) => parseInt(digit, 36) < radix)
    ? parseInt(sign + digits, radix)
    : undefined
}

function round(value: unknown, precision: unknown = 0, method: unknown = 'common'): unknown {
  const [number, places] = [asNumber(value), asInteger(precision)]
  const direction = oneOf({ common: undefined, ceil: Math.ceil, floor: Math.floor }, method, 'method of `round`')
  if (direction) return float(direction(number * 10 ** places) / 10 ** places)
  const scale = 10 ** Math.max(-places, 0)
  return likeInput(value, Number(toFixed(number / scale, Math.max(places, 0))) * scale)
}

function sizeOf(value: unknown): number {
  return toNumber(value) ?? asNumber(value)
}

function fileSize(value: unknown, binary: unknown = false): string {
  const [size, base] = [sizeOf(value), truthy(binary) ? 1024 : 1000]
  if (size < base) return size === 1 ? '1 Byte' : `${Math.trunc(size)} Bytes`
  const power = powerOf(size, base)
  return `${toFixed(size / base ** power, 1)} ${truthy(binary) ? `${UNITS[power]}i` : UNITS[power]!.replace('K', 'k')}B`
}

function humanReadable(value: unknown, inBits: unknown = false, unit: unknown = null): string {
  const size = asNumber(value)
  const power = unit === null ? powerOf(size, 1024) : unitPower(toText(unit))
  const name = truthy(inBits) ? 'bits' : 'Bytes'
  return `${toFixed(size / 1024 ** power, 2)} ${power === 0 ? name : `${UNITS[power]}${name[0]}`}`
}

function humanToBytes(value: unknown, defaultUnit: unknown = null, inBits: unknown = false): number {
  const [, number, unit = toText(defaultUnit ?? 'B')] = /^(\d*\.?\d+)\s*([A-Za-z]+)?\s*$/.exec(toText(value)) ?? []
  const ending = truthy(inBits) ? /^.b?$|bit/ : /^.B?$|[bB]yte/
  if (number === undefined || !ending.test(unit))
    throw failed(`\`${toText(value)}\` is not a size such as 10M or 1.5 GB.`)
  return exactInteger(Number(toFixed(Number(number) * 1024 ** unitPower(unit), 0)))
}

function powerOf(size: number, base: number): number {
  return Array.from(UNITS).findLastIndex((_, power) => power === 0 || size >= base ** power)
}

function unitPower(unit: string): number {
  const power = UNITS.indexOf(unit[0]?.toUpperCase() ?? '?')
  if (power < 0) throw failed(`\`${unit}\` is not a unit of size.`, `Use one of ${Array.from(UNITS).join(', ')}.`)
  return power
}
