import { groupBy, unique } from '#lib/data.ts'
import type { Check, Explanation } from './check.ts'

/** An error that operators meet, and what can bring it about. */
export interface KnownError extends Pick<Explanation, 'sample'> {
  patterns: RegExp[]
  /** The likeliest first. */
  causes: { check: string; cause: string }[]
}

/** A long text is searched in overlapping pieces, so that no pattern has a whole log to backtrack over. */
const PIECE = 1000

export function knownErrors(checks: Check[]): KnownError[] {
  const all = checks.flatMap(({ id, explains }) => explains.map((each) => ({ rank: Infinity, ...each, check: id })))
  return groupBy(all, ({ sample }) => sample).map((same) => ({
    sample: same[0]!.sample,
    patterns: unique(same.map(({ pattern }) => pattern)),
    causes: same.sort((a, b) => a.rank - b.rank),
  }))
}

/** The known errors that the text holds, however a terminal has wrapped it. */
export function recognise(text: string, checks: Check[]): KnownError[] {
  const flat = text.replace(/\s+/g, ' ').trim()
  const pieces = Array.from({ length: Math.ceil(flat.length / PIECE) }, (_, index) =>
    flat.slice(index * PIECE, (index + 2) * PIECE),
  )
  return knownErrors(checks).filter(({ patterns }) => pieces.some((piece) => patterns.some((each) => each.test(piece))))
}
