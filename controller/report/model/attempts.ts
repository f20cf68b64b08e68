import type { EventOf, RunEvent } from '../../model/events.ts'
import type { RunRecord } from '../../store/history.ts'

export function eventsOf<Type extends RunEvent['type']>(events: RunEvent[], type: Type): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type)
}

/** `resume` adds its events to those of the first attempt. There is always one, though it may have no events. */
export function attemptsOf(events: RunEvent[]): RunEvent[][] {
  const attempts: RunEvent[][] = [[]]
  for (const event of events) {
    if (event.type === 'run' && attempts.at(-1)!.length > 0) attempts.push([])
    attempts.at(-1)!.push(event)
  }
  return attempts
}

/** A stored run's events, without the offers to go on that later events have overtaken. */
export function withoutStaleOffers(events: RunEvent[], { rolledBackBy, continuedBy }: RunRecord): RunEvent[] {
  const open = rolledBackBy || continuedBy ? Infinity : events.findLastIndex(({ type }) => type === 'run')
  return events.map((event, index) =>
    event.type === 'summary' && index < open ? { ...event, resume: undefined, withoutUnreachable: undefined } : event,
  )
}
