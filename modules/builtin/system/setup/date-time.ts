import type { Files } from '#agent/api/host.ts'
import { readFact, type Collector } from './source.ts'

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday']

export const dateTime: Collector = ({ files }) => {
  const now = new Date()
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString()
  const [year, month, day, hour, minute, second, millis] = local.split(/\D/)
  const basic = `${year}${month}${day}T${hour}${minute}${second}`
  const epoch = String(Math.floor(now.getTime() / 1000))
  const dayOfYear = (Date.parse(local.slice(0, 10)) - Date.parse(year!)) / 86_400_000
  const week = Math.floor((dayOfYear + 7 - ((now.getDay() + 6) % 7)) / 7)
  return {
    date_time: {
      year,
      month,
      day,
      hour,
      minute,
      second,
      date: local.slice(0, 10),
      time: local.slice(11, 19),
      weekday: WEEKDAYS[now.getDay()],
      weekday_number: String(now.getDay()),
      weeknumber: String(week).padStart(2, '0'),
      epoch,
      epoch_int: epoch,
      iso8601: now.toISOString().replace(/\.\d+/, ''),
      iso8601_micro: now.toISOString().replace('Z', '000Z'),
      iso8601_basic: `${basic}${millis}000`,
      iso8601_basic_short: basic,
      ...zoneNames(files, now),
      tz_offset: /GMT([+-]\d{4})/.exec(now.toString())?.[1],
    },
  }
}

/** A zone's file ends with its present rule, such as `CET-1CEST,M3.5.0,M10.5.0/3`. */
function zoneNames(files: Files, now: Date) {
  const rule = readFact(files, '/etc/localtime')?.split('\n').at(-1) ?? ''
  const parts = /^(<.+?>|[a-z]+)([+-]?)(\d+)(?::(\d+))?(<.+?>|[a-z]+)?/i.exec(rule) ?? []
  const [, standard = 'UTC', sign = '', hours = 0, minutes = 0, summer = standard] = parts
  const isStandard = Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) === now.getTimezoneOffset()
  const plain = (name: string) => name.replace(/[<>]/g, '')
  return { tz: plain(isStandard ? standard : summer), tz_dst: plain(summer) }
}
