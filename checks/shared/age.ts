import { duration, span } from '#lib/words.ts'

/** To the second while that matters. The clock that gave the time may be ahead of the host's. */
export function ageText(milliseconds: number): string {
  return milliseconds < 600_000 ? duration(Math.max(milliseconds, 0)) : span(milliseconds)
}
