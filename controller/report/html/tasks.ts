import { groupBy } from '#lib/data.ts'
import { duration, listSome } from '#lib/words.ts'
import type { Outcome, RunEvent } from '../../model/events.ts'
import { changeView, percent } from './parts.ts'

const WORST_FIRST = ['failed', 'unreachable', 'changed', 'ok', 'skipped'] as const
const OUTPUT_LINES = 40

interface Task {
  name: string
  handler?: boolean
  outcomes: (Outcome & { label?: string })[]
}

/** Each task with how long its slowest host took. Hosts with the same outcome share an entry. */
export function playsView(events: RunEvent[]) {
  const plays: { name?: string; hosts?: string; tasks: Task[] }[] = [{ tasks: [] }]
  let command = ''
  for (const event of events) {
    const { tasks } = plays.at(-1)!
    if (event.type === 'run') command = event.command
    else if (event.type === 'play') plays.push({ name: event.name, hosts: listSome(event.hosts), tasks: [] })
    else if (event.type === 'task') tasks.push({ name: event.name, handler: event.handler, outcomes: [] })
    else if (event.type === 'result' || event.type === 'item') {
      if (tasks.length === 0) tasks.push({ name: event.task, outcomes: [] })
      tasks.at(-1)!.outcomes.push(event)
    }
  }
  const longest = plays.flatMap(({ tasks }) => tasks).reduce((most, task) => Math.max(most, timeOf(task)), 0)
  return plays
    .map((play) => ({
      ...play,
      tasks: play.tasks.filter(({ outcomes }) => outcomes.length > 0).map((task) => taskView(task, longest, command)),
    }))
    .filter(({ tasks }) => tasks.length > 0)
}

function taskView(task: Task, longest: number, command: string) {
  const isAdHoc = command === 'exec'
  const results = task.outcomes.filter(({ label }) => label === undefined)
  const tally = WORST_FIRST.map((status) => ({
    status,
    amount: results.filter((each) => each.status === status).length,
  }))
  const present = tally.filter(({ amount }) => amount > 0)
  const told = task.outcomes.map((outcome) => ({ host: outcome.host, story: storyOf(outcome, isAdHoc) }))
  const outcomes = groupBy(told, ({ story }) => JSON.stringify(story)).map((group) => {
    const { story } = group[0]!
    const hosts = group.map(({ host }) => host)
    return { ...story, hosts: listSome(hosts, 12), changes: story.changes.map(changeView) }
  })
  const milliseconds = timeOf(task)
  return {
    name: task.name,
    handler: task.handler,
    status: present[0]?.status ?? 'skipped',
    tally: present.map(({ status, amount }) => `${amount} ${status}`).join(', '),
    took: milliseconds < 1000 ? `${milliseconds} ms` : duration(milliseconds),
    width: percent(milliseconds, longest),
    // A drift check's page has shown these above, as its issues.
    open: isAdHoc || (command !== 'drift' && outcomes.some(({ changes, error }) => changes.length > 0 || error)),
    outcomes,
  }
}

function storyOf(outcome: Task['outcomes'][number], isAdHoc: boolean) {
  const { status, label, delegate, ignored, changes, message, unknown, error, result } = outcome
  const streams = isAdHoc || status === 'failed' ? [result.stdout, result.stderr] : []
  const output = streams
    .filter((text) => typeof text === 'string' && text !== '')
    .map((text) => (text as string).split('\n').slice(-OUTPUT_LINES).join('\n'))
  const failure = { error: error?.message, hint: error?.hint }
  return { status, label, delegate, ignored, changes, message, unknown, ...failure, output }
}

function timeOf({ outcomes }: Task): number {
  return outcomes.reduce((most, { milliseconds }) => Math.max(most, milliseconds), 0)
}
