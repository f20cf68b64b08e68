const FIELDS: Record<string, string> = {
  Y: '\\d{4}',
  m: '1[0-2]|0?[1-9]',
  d: '3[01]|[12]\\d|0?[1-9]',
  H: '2[0-3]|[01]?\\d',
  M: '[0-5]?\\d',
  S: '[0-5]?\\d',
}

/** Seconds since 1970, from a local time in a strptime format. Undefined if the two do not fit. */
export function parseLocalTime(text: string, format: string): number | undefined {
  const letters: string[] = []
  const source = format.replace(/%([YmdHMS])|\W/g, (whole, letter?: string) => {
    if (!letter) return `\\${whole}`
    letters.push(letter)
    return `(${FIELDS[letter]})`
  })
  const match = new RegExp(`^${source}$`).exec(text)
  if (!match) return undefined
  const field = (letter: string, fallback = 0) =>
    letters.includes(letter) ? +match[letters.indexOf(letter) + 1]! : fallback
  const date = new Date(field('Y', 1900), field('m', 1) - 1, field('d', 1), field('H'), field('M'), field('S'))
  return date.getDate() === field('d', 1) ? date.getTime() / 1000 : undefined
}

/** Such as 2025-01-31@17:05:09. */
export function formatLocalTime(date: Date): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', '@')
}
