const UNITS = ['bytes', 'KiB', 'MiB', 'GiB']

/** A size as an operator reads it: "512 bytes", "1.5 GiB", "32 MiB". */
export function inUnits(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1)
  const amount = bytes / 1024 ** power
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${UNITS[power]}`
}

/** The share of its quota from which a database is worth an operator's attention. */
export const NEARLY_FULL = 0.8
