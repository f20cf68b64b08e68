import { span } from '#lib/words.ts'
import type { ChangeReport } from '#protocol/change.ts'
import { diffLines } from '../changes.ts'
import { shortTime } from '../drift.ts'

const LINE_CLASSES: Record<string, string> = { green: 'add', red: 'cut', cyan: 'hunk', dim: 'hunk' }

export function changeView({ summary, why, diff, temporary, irreversible }: ChangeReport) {
  const spans = diff ? diffLines(diff).flat() : []
  const lines = spans
    .map((span) => (typeof span === 'string' ? { text: span } : { text: span.text, kind: LINE_CLASSES[span.style] }))
    // The summary has named the file.
    .slice(spans.length > 2 ? 2 : 0)
  return { summary, why, temporary, irreversible, lines }
}

/** `ago` is for served pages only: a file is read long after it was written. */
export function timeView(time: string) {
  const age = Date.now() - Date.parse(time)
  return { exact: shortTime(time), ago: age < 60_000 ? 'just now' : `${span(age)} ago` }
}

export function percent(part: number, whole: number): string {
  return (whole > 0 ? Math.min(Math.max((100 * part) / whole, 0), 100) : 0).toFixed(1)
}
