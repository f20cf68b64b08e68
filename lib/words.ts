const BYTE_UNITS = ['bytes', 'KiB', 'MiB', 'GiB']
const TIME_UNITS = [
  ['year', 365 * 86_400_000],
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`
}

export function listSome(names: string[], most = 6): string {
  return names.length <= most
    ? names.join(', ')
    : `${names.slice(0, most - 1).join(', ')} and ${names.length - most + 1} more`
}

export function duration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000)
  if (seconds >= 60) return `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, '0')}s`
  return seconds >= 10 ? `${seconds}s` : `${(milliseconds / 1000).toFixed(1)}s`
}

/** In the largest unit that it has two of. */
export function span(milliseconds: number): string {
  const [unit, length] = TIME_UNITS.find(([, each]) => milliseconds >= 2 * each) ?? TIME_UNITS[3]
  return count(Math.floor(milliseconds / length), unit)
}

/** A size as an operator reads it: "512 bytes", "1.5 GiB", "32 MiB". */
export function byteSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1)
  const amount = bytes / 1024 ** power
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${BYTE_UNITS[power]}`
}
