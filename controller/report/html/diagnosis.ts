import type { RunEvent } from '../../model/events.ts'
import { diagnosisOf } from '../model/diagnosis.ts'
import { checksView, entriesView } from './entries.ts'
import { namesView } from './parts.ts'

export function diagnosisView(events: RunEvent[]) {
  const { ending, facts, entries, coverage, gaps } = diagnosisOf(events)
  return {
    ending,
    facts,
    found: entriesView(entries, coverage, { level: 'no fault found', tone: 'green' }),
    // A host's fault has an entry.
    gaps: gaps
      .filter(({ isHostFault }) => !isHostFault)
      .map(({ why, hosts, checks }) => ({ why, hosts: namesView(hosts), checks: checksView(checks) })),
  }
}
