import { isDict, orUndefined } from '#lib/data.ts'

/** A weekly span of time. Hours that pass midnight belong to the day on which they start. */
interface Window {
  text: string
  /** 0 is Sunday. */
  days: number[]
  /** Minutes after midnight. */
  from: number
  to: number
  zone: string
}

const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday']
const HOURS = /^(\d\d?)(?::([0-5]\d))?-(\d\d?)(?::([0-5]\d))?$/
const WHOLE_DAY = 24 * 60

/** From "mon-fri 22:00-04:00 Europe/Berlin", each part optional, or a mapping of days, hours and zone. */
export function parseWindow(value: unknown): Window | undefined {
  const known = isDict(value) && Object.keys(value).every((key) => ['days', 'hours', 'zone'].includes(key))
  const text = known ? Object.values(value).flat().join(' ') : value
  if (typeof text !== 'string' || !text.trim()) return undefined
  const words = text.trim().split(/[\s,]+/)
  const days = words.flatMap((word) => daysIn(word) ?? [])
  const [hours = '0-24', ...moreHours] = words.filter((word) => HOURS.test(word))
  const [zone = 'UTC', ...moreZones] = words.filter((word) => !daysIn(word) && !HOURS.test(word))
  const [, fromHour, fromMinute = 0, toHour, toMinute = 0] = HOURS.exec(hours)!
  const from = Number(fromHour) * 60 + Number(fromMinute)
  const to = Number(toHour) * 60 + Number(toMinute)
  const isZone = orUndefined(() => new Intl.DateTimeFormat('en-US', { timeZone: zone })) !== undefined
  const valid = from < WHOLE_DAY && to <= WHOLE_DAY && from !== to && isZone
  if (!valid || moreHours.length + moreZones.length > 0) return undefined
  return { text, days: days.length > 0 ? days : [...DAYS.keys()], from, to, zone }
}

function daysIn(word: string): number[] | undefined {
  const ends = word.split('-').map(dayNumber)
  if (ends.length > 2 || ends.includes(-1)) return undefined
  const [first = 0, last = first] = ends
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, index) => (first + index) % 7)
}

function dayNumber(name: string): number {
  return DAYS.findIndex((day) => name.length > 1 && day.startsWith(name.toLowerCase()))
}

export function isOpen({ days, from, to, zone }: Window, now: Date): boolean {
  const options = { timeZone: zone, weekday: 'long', hour: 'numeric', minute: 'numeric', hourCycle: 'h23' } as const
  const parts = new Intl.DateTimeFormat('en-US', options).formatToParts(now)
  const part = (name: string) => parts.find(({ type }) => type === name)!.value
  const [day, minute] = [dayNumber(part('weekday')), Number(part('hour')) * 60 + Number(part('minute'))]
  if (from < to) return days.includes(day) && minute >= from && minute < to
  return minute >= from ? days.includes(day) : minute < to && days.includes((day + 6) % 7)
}
