import { span } from '#lib/words.ts'
import type { ChangeReport } from '#protocol/change.ts'
import { diffLines } from '../changes.ts'
import { shortTime } from '../text.ts'

const MOST_NAMES = 6
const BY_NAME = new Intl.Collator('en', { numeric: true })

export const LINE_CLASSES: Record<string, string> = { green: 'add', red: 'cut', cyan: 'hunk', dim: 'hunk' }

export function changeView({ summary, why, diff, temporary, irreversible }: ChangeReport) {
  const spans = diff ? diffLines(diff).flat() : []
  const lines = spans
    .map((span) => (typeof span === 'string' ? { text: span } : { text: span.text, kind: LINE_CLASSES[span.style] }))
    // The summary has named the file.
    .slice(spans.length > 2 ? 2 : 0)
  return { summary, why, temporary, irreversible, lines }
}

/** Hosts by their whole names. Those after the first few open with a click. */
export function namesView(names: string[]) {
  const sorted = names.toSorted(BY_NAME.compare)
  const open = names.length > MOST_NAMES ? MOST_NAMES - 1 : MOST_NAMES
  return { first: sorted.slice(0, open), rest: sorted.slice(open) }
}

/** `ago` is for served pages only: a file is read long after it was written. */
export function timeView(time: string) {
  const age = Date.now() - Date.parse(time)
  return { exact: shortTime(time), ago: age < 60_000 ? 'just now' : `${span(age)} ago` }
}

export function percent(part: number, whole: number): string {
  return (whole > 0 ? Math.min(Math.max((100 * part) / whole, 0), 100) : 0).toFixed(1)
}
