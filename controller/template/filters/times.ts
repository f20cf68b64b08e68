import { takes } from '../values/call.ts'
import { failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { formatTime, localOffset, parseTime } from '../values/time.ts'
import { asString, truthy } from '../values/types.ts'
import { float } from '../../files/float.ts'
import type { Builtin, Builtins } from '../values/values.ts'

const DAY = 86_400_000
const UNITS: [name: RegExp, milliseconds: number][] = [
  [/^(?:ms|msecs?|m(?:illi)?seconds?)$/, 1],
  [/^(?:s|secs?|seconds?)$/, 1000],
  [/^(?:m|mins?|minutes?)$/, 60_000],
  [/^(?:h|hours?)$/, 3_600_000],
  [/^(?:d|days?)$/, DAY],
  [/^(?:w|weeks?)$/, 7 * DAY],
  [/^(?:mo|months?)$/, 30 * DAY],
  [/^(?:y|years?)$/, 365 * DAY],
]

export const timeFilters: Builtins = {
  strftime: takes('string_format second? utc?', (format, second = null, utc) => {
    const instant = second === null ? Date.now() : Number(toText(second)) * 1000
    const offset = truthy(utc) ? 0 : localOffset(instant)
    return formatTime(asString(format), new Date(instant + offset * 60_000), instant, offset)
  }),
  to_datetime: takes('string format?', (text, format = '%Y-%m-%d %H:%M:%S') =>
    parseTime(asString(text), asString(format)),
  ),
  to_milliseconds: inUnit('ms'),
  to_seconds: inUnit('s'),
  to_minutes: inUnit('m'),
  to_hours: inUnit('h'),
  to_days: inUnit('d'),
}

/** For a span such as `1h 30m`. */
function inUnit(unit: string): Builtin {
  return takes('human_time', (span) => {
    if (span === '0') return 0
    const parts = Array.from(
      asString(span).matchAll(/(?=\S)(-?\d+)?(\S*)/g),
      ([, count, name]) => Number(count) * sizeOf(name!),
    )
    const total = parts.reduce((sum, part) => sum + part, 0)
    if (Number.isNaN(total)) throw failed(`\`${toText(span)}\` is not a span of time such as 1h 30m.`)
    return float(Number((total / sizeOf(unit)).toFixed(12)))
  })
}

function sizeOf(unit: string): number {
  return UNITS.find(([name]) => name.test(unit))?.[1] ?? NaN
}
