import { hostname } from 'node:os'
import { sha256 } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'

const UNITS = { m: 1, h: 60, d: 1440 }

/** Gives minutes. Cron starts its count again each hour and each day, so only their divisors come round evenly. */
export function parseInterval(text: string): number {
  const [, amount, unit] = /^([1-9]\d*)([mhd])$/.exec(text) ?? []
  const minutes = Number(amount) * UNITS[unit as keyof typeof UNITS]
  if (60 % minutes === 0 || (minutes % 60 === 0 && UNITS.d % minutes === 0)) return minutes
  throw new NodemendError('usage', `--every ${text} is not an interval that comes round evenly.`, {
    hint: 'Give minutes that divide an hour (5m, 15m), hours that divide a day (1h, 6h), or 1d.',
  })
}

/** A field of a time: its first value, and its step if it repeats. */
export type TimeField = { first: number; step?: number }

/** The offset follows from the machine and the name, so that the nodes of a cluster do not all check at once. */
export function timeFieldsOf(minutes: number, name: string): { minute: TimeField; hour: TimeField } {
  const offset = parseInt(sha256(`${hostname()} ${name}`).slice(0, 8), 16) % minutes
  return {
    minute: { first: offset % 60, step: minutes < 60 ? minutes : undefined },
    hour: { first: Math.floor(offset / 60), step: minutes < UNITS.d ? Math.ceil(minutes / 60) : undefined },
  }
}
