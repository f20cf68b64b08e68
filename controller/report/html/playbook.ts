import { groupBy } from '#lib/data.ts'
import { hostsIn, type Recap, type RunEvent } from '../../model/events.ts'
import { eventsOf } from '../model/attempts.ts'
import { doubtsIn, playbookEnding, playbookFacts } from '../model/ending.ts'
import { RECAP_STYLES, recapColumns, strayTagWords } from '../recap.ts'
import { namesView } from './parts.ts'

/** The end of one attempt of a playbook, an `exec` or a rollback. */
export function playbookView(events: RunEvent[]) {
  const check = eventsOf(events, 'run')[0]?.check ?? false
  const { hosts = {}, strayTags, unverified = [], left, withoutUnreachable } = eventsOf(events, 'summary')[0] ?? {}
  const doubts = { check, ...doubtsIn(events) }
  return {
    ending: playbookEnding(hosts, doubts),
    facts: [strayTags && strayTagWords(strayTags), playbookFacts(hosts, doubts)].filter(Boolean).join(': '),
    isDryRun: check,
    withoutUnreachable,
    left,
    unverified: groupBy(unverified, ({ what }) => what).map((same) => ({
      what: same[0]!.what,
      hosts: namesView(hostsIn(same)),
    })),
    recap: recapView(hosts, check),
  }
}

function recapView(recaps: Record<string, Recap>, check: boolean) {
  const columns = recapColumns(recaps)
  const trouble = ({ failed, unreachable }: Recap) => failed + unreachable
  const worstFirst = Object.entries(recaps).sort(([, a], [, b]) => trouble(b) - trouble(a))
  return groupBy(worstFirst, ([, recap]) => JSON.stringify(recap)).map((group) => ({
    hosts: namesView(group.map(([host]) => host)),
    counts: columns
      .map((column) => ({
        name: check && column === 'changed' ? 'would change' : column,
        amount: group[0]![1][column],
        tone: RECAP_STYLES[column],
      }))
      .filter(({ amount }) => amount > 0),
  }))
}
