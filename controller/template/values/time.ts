// Python's datetime and timedelta, to the millisecond.
import { float } from '../../files/float.ts'
import { takes } from './call.ts'
import { failed } from './limits.ts'
import { asString } from './types.ts'
import { TemplateObject, Time } from './values.ts'

const DAY = 86_400_000
const FIELDS = ['year', 'month', 'day', 'hour', 'minute', 'second', 'microsecond']
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ')
const MONTHS = 'January February March April May June July August September October November December'.split(' ')
const SHORTHANDS: Record<string, string> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  h: '%b',
  n: '\n',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  t: '\t',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
}

/** Without an offset, the milliseconds are those that a clock on the wall would show in UTC. */
export function datetime(milliseconds: number, offset?: number): Time {
  const wall = new Date(milliseconds + (offset ?? 0) * 60_000)
  const instant =
    milliseconds - (offset === undefined ? localOffset(milliseconds - localOffset(milliseconds) * 60_000) * 60_000 : 0)
  const format = (pattern: string) => formatTime(pattern, wall, instant, offset)
  const iso = (separator: string) =>
    format(`%F${separator}%T${wall.getUTCMilliseconds() > 0 ? '.%f' : ''}`) + format('%z').replace(/..$/, ':$&')
  const numbers = format('%Y %m %d %H %M %S %f').split(' ').map(Number)
  const fields = Object.fromEntries(FIELDS.map((name, index) => [name, numbers[index]]))
  const day = { ...fields, isoformat: method('', () => format('%F')) }
  const members = {
    ...fields,
    date: method('', () => new Time('date', Math.floor(wall.getTime() / DAY) * DAY, format('%F'), day)),
    isoformat: method('sep?', (separator = 'T') => iso(asString(separator))),
    isoweekday: method('', () => Number(format('%u'))),
    weekday: method('', () => Number(format('%u')) - 1),
    strftime: method('format', (pattern) => format(asString(pattern))),
    timestamp: method('', () => float(instant / 1000)),
  }
  return new Time('datetime', milliseconds, iso(' '), members, offset)
}

export function localDatetime(instant: number): Time {
  return datetime(Math.floor(instant) + localOffset(instant) * 60_000)
}

export function localOffset(instant: number): number {
  return -new Date(instant).getTimezoneOffset()
}

/** Undefined where Python has no such operation. */
export function addTimes(left: Time, right: Time, sign: 1 | -1): Time | undefined {
  const sum = left.milliseconds + sign * right.milliseconds
  if (right.kind === 'timedelta' && left.kind !== 'date')
    return left.kind === 'timedelta' ? timedelta(sum) : datetime(sum, left.offset)
  return sign < 0 && left.isLike(right) ? timedelta(sum) : undefined
}

function timedelta(milliseconds: number): Time {
  const days = Math.floor(milliseconds / DAY)
  const rest = milliseconds - days * DAY
  const clock = formatTime(`%-H:%M:%S${rest % 1000 > 0 ? '.%f' : ''}`, new Date(rest), rest)
  return new Time(
    'timedelta',
    milliseconds,
    days === 0 ? clock : `${days} day${Math.abs(days) === 1 ? '' : 's'}, ${clock}`,
    {
      days,
      seconds: Math.floor(rest / 1000),
      microseconds: (rest % 1000) * 1000,
      total_seconds: method('', () => float(milliseconds / 1000)),
    },
  )
}

/** C's strftime, in English. The fields of `wall` are read in UTC. */
export function formatTime(pattern: string, wall: Date, instant: number, offset?: number): string {
  if (Number.isNaN(wall.getTime())) throw failed('The time is out of range.')
  const [year, hour, weekday] = [wall.getUTCFullYear(), wall.getUTCHours(), wall.getUTCDay()]
  const dayOfYear = (date: Date) => Math.floor((date.getTime() - Date.UTC(date.getUTCFullYear(), 0)) / DAY)
  const thursday = new Date(wall.getTime() + (4 - (weekday || 7)) * DAY)
  const numbers: Record<string, [value: number, width: number, fill?: string]> = {
    d: [wall.getUTCDate(), 2],
    e: [wall.getUTCDate(), 2, ' '],
    f: [wall.getUTCMilliseconds() * 1000, 6],
    G: [thursday.getUTCFullYear(), 4],
    H: [hour, 2],
    I: [hour % 12 || 12, 2],
    j: [dayOfYear(wall) + 1, 3],
    m: [wall.getUTCMonth() + 1, 2],
    M: [wall.getUTCMinutes(), 2],
    s: [Math.floor(instant / 1000), 1],
    S: [wall.getUTCSeconds(), 2],
    u: [weekday || 7, 1],
    U: [Math.floor((dayOfYear(wall) + 7 - weekday) / 7), 2],
    V: [Math.floor(dayOfYear(thursday) / 7) + 1, 2],
    w: [weekday, 1],
    W: [Math.floor((dayOfYear(wall) + 8 - (weekday || 7)) / 7), 2],
    y: [year % 100, 2],
    Y: [year, 4],
  }
  const zone =
    offset === undefined ? '' : (offset < 0 ? '-' : '+') + formatTime('%H%M', new Date(Math.abs(offset) * 60_000), 0)
  const words: Record<string, string> = {
    a: DAYS[weekday]!.slice(0, 3),
    A: DAYS[weekday]!,
    b: MONTHS[wall.getUTCMonth()]!.slice(0, 3),
    B: MONTHS[wall.getUTCMonth()]!,
    p: hour < 12 ? 'AM' : 'PM',
    z: zone,
    Z: offset === 0 ? 'UTC' : zone,
    '%': '%',
  }
  return expand(pattern).replace(/%(-?)(.)/g, (_, bare: string, code: string) => {
    const [value, width = 0, fill = '0'] = numbers[code] ?? [words[code]]
    if (value === undefined) throw unsupported(code)
    return String(value).padStart(bare ? 0 : width, fill)
  })
}

/** Python's strptime. */
export function parseTime(text: string, pattern: string): Time {
  const codes: string[] = []
  const source = expand(pattern).replace(/%(.)|(\s+)|\W/g, (token, code?: string, space?: string) => {
    if (code === undefined || code === '%') return space ? '\\s+' : `\\${token[0]}`
    codes.push(code)
    if ('deHImMSy'.includes(code)) return '(\\d\\d?)'
    if ('aAbBpZ'.includes(code)) return '([a-z]+)'
    const other = { f: '(\\d{1,6})', Y: '(\\d{4})', z: '(Z|[-+]\\d\\d:?\\d\\d)' }[code]
    if (!other) throw unsupported(code)
    return other
  })
  const match = new RegExp(`^${source}$`, 'i').exec(text)
  const given = Object.fromEntries(codes.map((code, index) => [code, match?.[index + 1]]))
  const { Y, y, m, b, B = b, d, e = d, H, I, p, M, S, f = '', z } = given
  const year = Number(Y ?? (y ? Number(y) + (Number(y) < 69 ? 2000 : 1900) : 1900))
  const month = B ? MONTHS.findIndex((name) => [name, name.slice(0, 3)].includes(capitalize(B))) : Number(m ?? 1) - 1
  const hour = I ? (Number(I) % 12) + (/^pm$/i.test(p ?? '') ? 12 : 0) : Number(H ?? 0)
  const fields = [year, month, Number(e ?? 1), hour, Number(M ?? 0), Number(S ?? 0)] as const
  const wall = new Date(Date.UTC(...fields, Number(f.padEnd(3, '0').slice(0, 3))))
  const exists = wall.getUTCMonth() === month && wall.getUTCDate() === fields[2] && wall.getUTCMinutes() === fields[4]
  if (!match || !exists) throw failed(`\`${text}\` is not a time in the format \`${pattern}\`.`)
  const offset =
    z === undefined ? z : (z[0] === '-' ? -1 : 1) * (Number(z.slice(1, 3)) * 60 + Number(z.slice(3).slice(-2)))
  return datetime(wall.getTime() - (offset ?? 0) * 60_000, offset)
}

function capitalize(word: string): string {
  return word[0]!.toUpperCase() + word.slice(1).toLowerCase()
}

function expand(pattern: string): string {
  return pattern.replace(/%(.)/g, (token, code: string) => SHORTHANDS[code] ?? token)
}

function unsupported(code: string): Error {
  return failed(`\`%${code}\` is not supported in the format of a time.`)
}

function method(signature: string, run: (...args: unknown[]) => unknown): TemplateObject {
  return new TemplateObject('function', { call: takes(signature, run) })
}
