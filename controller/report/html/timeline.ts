import { groupBy } from '#lib/data.ts'
import { count } from '#lib/words.ts'
import { describeCounts } from '../../drift/report.ts'
import { KINDS, STATUS_WORDS, type Point, type Status } from '../../model/drift.ts'
import { driftEnding } from '../model/ending.ts'
import { shortTime } from '../text.ts'
import { percent, timeView } from './parts.ts'

const BARS = 60
const RECENT_CHANGES = 4

/** The whole history as bars. Where a bar stands for several checks it shows the worst, so a short drift stays visible. */
export function timelineView(points: Point[]) {
  if (points.length === 0) return undefined
  const size = Math.ceil(points.length / BARS)
  const buckets = groupBy([...points.entries()], ([index]) => String(Math.floor((points.length - 1 - index) / size)))
  const worst = buckets.map((bucket) =>
    bucket.map(([, point]) => point).reduce((a, b) => (totalOf(b) >= totalOf(a) ? b : a)),
  )
  const peak = Math.max(...worst.map(totalOf))
  const well = points.filter(({ status }) => status === 'in-sync').length
  return {
    bars: worst.map((point) => ({
      run: point.run,
      tone: toneOf(point.status),
      label: `${shortTime(point.time)}: ${wordsOf(point)}`,
      parts: KINDS.flatMap((kind) =>
        point.counts[kind] ? { tone: toneOf(kind), height: percent(point.counts[kind], peak) } : [],
      ),
    })),
    peak: peak > 0 && count(peak, 'issue'),
    from: shortTime(points[0]!.time),
    to: shortTime(points.at(-1)!.time),
    summary: `in sync at ${well.toLocaleString('en')} of ${points.length.toLocaleString('en')} checks`,
    changes: points
      .filter(({ news }) => news)
      .slice(-RECENT_CHANGES)
      .reverse()
      .map((point) => ({
        run: point.run,
        tone: toneOf(point.status),
        time: timeView(point.time),
        words: wordsOf(point),
      })),
  }
}

function toneOf(status: Status): string {
  return driftEnding(status).tone
}

function totalOf({ counts }: Point): number {
  return Object.values(counts).reduce((sum, amount) => sum + amount, 0)
}

function wordsOf({ counts, status }: Point): string {
  return describeCounts(counts) || STATUS_WORDS[status]
}
