// Readers of events expect one task after another, each followed by its results. Hosts that go freely give them mixed.
import { formatPlace } from '#lib/errors.ts'
import type { Emit, EventOf, RunEvent } from '../../model/events.ts'

const EVERY_MS = 500

interface Group {
  task: EventOf<'task'>
  outcomes: RunEvent[]
}

/** Holds each host's task until it has ended, and twice a second tells of those that have, the hosts of a task together. */
export function groupByTask(emit: Emit): { emit: Emit; close: () => void } {
  const running = new Map<string, Group & { doing?: EventOf<'progress'> }>()
  let ended: Group[] = []

  function end(host: string, group: Group): void {
    running.delete(host)
    // A host's tasks stay in their order.
    const later = ended.slice(ended.findLastIndex(({ task }) => task.hosts.includes(host)) + 1)
    const same = later.find(({ task }) => titleOf(task) === titleOf(group.task))
    same?.task.hosts.push(host)
    same?.outcomes.push(...group.outcomes)
    if (!same) ended.push(group)
  }

  function flush(): void {
    for (const { task, outcomes } of ended) [task, ...outcomes].forEach((event) => emit(event))
    ended = []
    for (const [host, { task, doing }] of running) emit(doing ?? { type: 'progress', host, text: task.name })
  }

  const timer = setInterval(flush, EVERY_MS)
  return {
    emit(event) {
      if (event.type === 'task') return void running.set(event.hosts[0]!, { task: event, outcomes: [] })
      const group = 'host' in event && event.host !== undefined ? running.get(event.host) : undefined
      if (group && event.type === 'progress') group.doing = event.text ? event : undefined
      if (!group || (event.type !== 'item' && event.type !== 'result')) return emit(event)
      group.outcomes.push(event)
      if (event.type === 'result') end(event.host, group)
    },
    close() {
      clearInterval(timer)
      running.clear()
      flush()
    },
  }
}

function titleOf({ place, name }: EventOf<'task'>): string {
  return `${place && formatPlace(place)} ${name}`
}
