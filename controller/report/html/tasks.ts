import { groupBy } from '#lib/data.ts'
import { duration } from '#lib/words.ts'
import { hostsIn, type Outcome, type RunEvent } from '../../model/events.ts'
import { eventsOf } from '../model/attempts.ts'
import { isFailure, statusOf } from '../model/status.ts'
import type { Style } from '../text.ts'
import { changeView, namesView, percent } from './parts.ts'

const WORST_FIRST: Style[] = ['red', 'magenta', 'yellow', 'green', 'dim']
const OUTPUT_LINES = 40

interface Task {
  name: string
  handler?: boolean
  outcomes: (Outcome & { label?: string })[]
}

interface Context {
  command: string
  check: boolean
  /** The time of the slowest task. */
  longest: number
}

/** The tasks of one attempt, and the failures among them that have stopped a host. */
export function tasksView(events: RunEvent[], prefix: string) {
  const { command = '', check = false } = eventsOf(events, 'run')[0] ?? {}
  const played = playsIn(events)
  const longest = played.flatMap(({ tasks }) => tasks).reduce((most, task) => Math.max(most, timeOf(task)), 0)
  let number = 0
  const plays = played.map(({ name, hosts, tasks }) => ({
    name,
    hosts: hosts && namesView(hosts),
    tasks: tasks.map((task) => ({ anchor: `${prefix}-${number++}`, ...taskView(task, { command, check, longest }) })),
  }))
  const failures = plays
    .flatMap(({ tasks }) => tasks)
    .flatMap(({ name, anchor, outcomes }) =>
      outcomes.filter(({ style, label }) => style === 'red' && !label).map((outcome) => ({ name, anchor, ...outcome })),
    )
  return { plays, failures }
}

function playsIn(events: RunEvent[]) {
  const plays: { name?: string; hosts?: string[]; tasks: Task[] }[] = [{ tasks: [] }]
  // Earlier releases marked no failure as rescued, but counted it so.
  const recaps = eventsOf(events, 'summary')[0]?.hosts ?? {}
  const isRescued = ({ host, status, ignored }: Outcome) =>
    status === 'failed' && !ignored && recaps[host]?.failed === 0 && recaps[host].rescued > 0
  for (const event of events) {
    const { tasks } = plays.at(-1)!
    if (event.type === 'play') plays.push({ name: event.name, hosts: event.hosts, tasks: [] })
    else if (event.type === 'task') tasks.push({ name: event.name, handler: event.handler, outcomes: [] })
    else if (event.type === 'result' || event.type === 'item') {
      if (tasks.length === 0) tasks.push({ name: event.task, outcomes: [] })
      tasks.at(-1)!.outcomes.push({ ...event, rescued: event.rescued ?? isRescued(event) })
    }
  }
  return plays
    .map((play) => ({ ...play, tasks: play.tasks.filter(({ outcomes }) => outcomes.length > 0) }))
    .filter(({ tasks }) => tasks.length > 0)
}

/** With how long its slowest host took. Hosts with the same outcome share an entry. */
function taskView(task: Task, context: Context) {
  const { command, longest } = context
  const results = new Map(task.outcomes.filter(({ label }) => label === undefined).map((each) => [each.host, each]))
  const told = task.outcomes
    .map((outcome) => {
      // What became of a failed item is known only at the end of its loop.
      const { ignored, rescued } = (isFailure(outcome) && results.get(outcome.host)) || outcome
      return { host: outcome.host, story: storyOf({ ...outcome, ignored, rescued }, context) }
    })
    .sort((a, b) => WORST_FIRST.indexOf(a.story.style) - WORST_FIRST.indexOf(b.story.style))
  const outcomes = groupBy(told, ({ story }) => JSON.stringify(story)).map((group) => {
    const { story } = group[0]!
    return { ...story, hosts: namesView(hostsIn(group)), changes: story.changes.map(changeView) }
  })
  const wholes = told.filter(({ story }) => story.label === undefined)
  const milliseconds = timeOf(task)
  return {
    name: task.name,
    handler: task.handler,
    tone: outcomes[0]!.style,
    tally: groupBy(wholes, ({ story }) => story.text)
      .map((same) => `${same.length} ${same[0]!.story.text}`)
      .join(', '),
    took: milliseconds < 1000 ? `${milliseconds} ms` : duration(milliseconds),
    width: percent(milliseconds, longest),
    // A drift check's page has shown these above, as its issues.
    open:
      command === 'exec' || (command !== 'drift' && outcomes.some(({ changes, error }) => changes.length > 0 || error)),
    outcomes,
  }
}

function storyOf(outcome: Task['outcomes'][number], { command, check }: Context) {
  const { status, label, delegate, changes, message, unknown, error, result } = outcome
  const streams = command === 'exec' || status === 'failed' ? [result.stdout, result.stderr] : []
  const output = streams
    .filter((text) => typeof text === 'string' && text !== '')
    .map((text) => (text as string).split('\n').slice(-OUTPUT_LINES).join('\n'))
  const failure = { error: error?.message, hint: error?.hint }
  return { ...statusOf(outcome, check), label, delegate, changes, message, unknown, ...failure, output }
}

function timeOf({ outcomes }: Task): number {
  return outcomes.reduce((most, { milliseconds }) => Math.max(most, milliseconds), 0)
}
