import { groupBy } from '#lib/data.ts'
import { duration } from '#lib/words.ts'
import type { DriftReport } from '../../model/drift.ts'
import { hostsIn } from '../../model/events.ts'
import { resolution, verdictCoverage, verdictOf } from '../model/verdict.ts'
import { entriesView, type Badge } from './entries.ts'
import { namesView, timeView } from './parts.ts'

/** A result that is not `current` shows no host as well. */
export function verdictView(report: DriftReport, current = true) {
  const { title, run, status, resolved, uncompared = [], time, milliseconds } = report
  const { ending, facts, hosts, entries } = verdictOf(report)
  const isWhole = status !== 'partial' && uncompared.length === 0
  const word = isWhole ? 'in sync' : 'no issue'
  const well: Badge = current ? { level: word, tone: 'green' } : { level: `${word} then`, tone: 'dim' }
  return {
    headline: { ...ending, facts, title, hosts, time: timeView(time), took: duration(milliseconds), run },
    found: entriesView(entries, verdictCoverage(report), well),
    uncompared: uncompared.map((gap) => ({ ...gap, hosts: namesView(gap.hosts) })),
    resolved: groupBy(resolved, resolution).map((same) => ({
      text: resolution(same[0]!),
      hosts: namesView(hostsIn(same)),
    })),
  }
}
