import { count, listSome } from '#lib/words.ts'
import type { EventOf, Outcome, Report, RunEvent, Summary } from '../model/events.ts'
import { shownInPlan } from './changes.ts'
import { baselineLines, verdictLines } from './drift.ts'
import { errorLines } from './error.ts'
import { diagnosisLines } from './findings.ts'
import { LiveOutput } from './live-output.ts'
import { diagnosisOf } from './model/diagnosis.ts'
import { doubtsIn } from './model/ending.ts'
import { planLines } from './plan.ts'
import { Progress } from './progress.ts'
import { abortLines, recapLines } from './recap.ts'
import type { Screen } from './screen.ts'
import { TaskView, type ViewSettings } from './task-view.ts'
import { bold, dim, indent, linesOf, styled, type Line } from './text.ts'

/** How often a pipe is told what slow hosts are waiting for. */
const NEWS_MILLISECONDS = 3000

/** In `exec`, a command that ends sooner has its output printed in one piece, unmixed with that of other hosts. */
const QUICK_COMMAND_MILLISECONDS = 1000

const KEPT: RunEvent['type'][] = ['run', 'finding', 'examined', 'error', 'summary']

/** The report for people: live on a terminal, plain lines in a pipe. */
export class TerminalReport implements Report {
  readonly #screen: Screen
  readonly #settings: ViewSettings
  readonly #progress = new Progress()
  readonly #output = new LiveOutput((host, lines) =>
    this.#screen.print(this.#task?.output(host, lines) ?? indent(lines, dim(`${host}  │ `))),
  )
  readonly #newsTimer: NodeJS.Timeout | undefined
  #task: TaskView | undefined
  /** The events from which the run's ending is derived. */
  #kept: RunEvent[] = []
  #command = ''

  constructor(screen: Screen, verbosity: number) {
    this.#screen = screen
    this.#settings = { check: false, adHoc: false, verbosity }
    screen.show((rows, columns) => this.#progress.lines(rows, columns))
    if (!screen.isLive) this.#newsTimer = setInterval(() => this.#printNews(), NEWS_MILLISECONDS).unref()
  }

  emit(event: RunEvent): void {
    if (event.type === 'run') this.#kept = []
    if (KEPT.includes(event.type) || (event.type === 'result' && event.unknown)) this.#kept.push(event)
    if (event.type === 'error') {
      if (event.host === undefined) this.#screen.print(this.#closeTask())
      else this.#progress.finish(event.host)
      this.#screen.printToStderr(errorLines(event.error, event.host))
    } else if (event.type === 'warning') this.#screen.printToStderr(warningLines(event))
    else this.#screen.print(this.#linesFor(event))
  }

  close(): void {
    clearInterval(this.#newsTimer)
    this.#screen.show()
    this.#screen.print(this.#closeTask())
  }

  #linesFor(event: Exclude<RunEvent, { type: 'error' | 'warning' }>): Line[] {
    const { adHoc } = this.#settings
    switch (event.type) {
      case 'run':
        this.#command = event.command
        Object.assign(this.#settings, { check: event.check, adHoc: event.command === 'exec' })
        if (this.#settings.adHoc && this.#settings.verbosity === 0) this.#output.delay = QUICK_COMMAND_MILLISECONDS
        return this.#settings.adHoc ? [] : [runLine(event)]
      case 'play':
        return [...this.#closeTask(), ...(adHoc ? [] : [[], playLine(event)])]
      case 'task':
        return this.#openTask(event)
      case 'progress':
        this.#progress.note(event.host, event)
        return []
      case 'output':
        this.#output.add(event)
        return []
      case 'retry':
        this.#progress.note(event.host, { text: `trying again, ${count(event.left, 'attempt')} left` })
        return []
      case 'item':
        return this.#outcome(event, event.label)
      case 'result':
        return this.#outcome(event)
      case 'plan':
        this.#settings.plannedDiffs = shownInPlan(event.steps.flatMap(({ changes }) => changes))
        return [...this.#closeTask(), ...planLines(event.steps)]
      case 'released':
        return [...this.#closeTask(), ...releasedLines(event)]
      case 'drift':
        return [...this.#closeTask(), ...(this.#command ? [[]] : []), ...verdictLines(event)]
      case 'baseline':
        this.#progress.finish(event.host)
        return baselineLines(event)
      case 'aborted':
        return [...this.#closeTask(), ...abortLines(event)]
      case 'summary':
        return [...this.#closeTask(), ...(this.#command === 'drift' ? [] : this.#summaryLines(event))]
      case 'finding':
      case 'examined':
      case 'debug':
        return []
    }
  }

  /** Findings wait for the end, so that a cause that several hosts share is told once. */
  #summaryLines(summary: Summary): Line[] {
    const { check, adHoc, verbosity } = this.#settings
    if (this.#command === 'doctor') return diagnosisLines(diagnosisOf(this.#kept), summary, verbosity)
    return recapLines(summary, { check, brief: adHoc, ...doubtsIn(this.#kept) })
  }

  #openTask(heading: Omit<EventOf<'task'>, 'type'>): Line[] {
    const closing = this.#closeTask()
    this.#task = new TaskView(heading, this.#settings)
    this.#progress.begin(heading.name, heading.hosts)
    return closing
  }

  #closeTask(): Line[] {
    const lines = this.#task?.close() ?? []
    this.#task = undefined
    this.#progress.begin(undefined)
    return lines
  }

  #outcome(outcome: Outcome, label?: string): Line[] {
    const { host } = outcome
    const opening = this.#task ? [] : this.#openTask({ name: outcome.task, hosts: [host] })
    this.#output.end(host, 'stdout' in outcome.result)
    const lines = [...opening, ...this.#task!.outcome(outcome, label)]
    if (label !== undefined) return lines
    this.#progress.finish(host)
    return this.#progress.isIdle ? [...lines, ...this.#closeTask()] : lines
  }

  #printNews(): void {
    const task = this.#task
    if (this.#progress.elapsed < NEWS_MILLISECONDS) return
    const news = this.#progress.takeNews().flatMap(([host, text]) => task?.note(host, text) ?? [[`${host}  ${text}`]])
    this.#screen.print([...news, ...(task?.say([]) ?? [])])
  }
}

function runLine({ command, playbook, hosts, check, from }: EventOf<'run'>): Line {
  const source = styled('cyan', from ? ` · from a bundle of ${from.made.slice(0, 10)}` : '')
  if (command === 'doctor') return [bold(command), dim(` · ${count(hosts.length, 'host')}`), source]
  const title = command === 'run' ? playbook : `${command} ${playbook}`
  return [bold(title), dim(` · ${count(hosts.length, 'host')}`), styled('cyan', check ? ' · check mode' : '')]
}

function playLine({ name, hosts }: EventOf<'play'>): Line {
  return hosts.length > 0 ? [bold(`▸ ${name}`), dim(` · ${listSome(hosts)}`)] : [dim(`▸ ${name} · skipped, no hosts`)]
}

function releasedLines({ host, changes }: EventOf<'released'>): Line[] {
  const deeds = changes.map(({ summary, inWords }) => inWords?.undone ?? `undid a temporary change: ${summary}`)
  return [...new Set(deeds)].map((deed) => ['  ', styled('cyan', '↩ '), deed, dim(` · on ${host}`)])
}

function warningLines({ host, message }: EventOf<'warning'>): Line[] {
  const [first = [], ...rest] = linesOf(message)
  return [[styled('yellow', 'warning '), host ? `${host}: ` : '', ...first], ...indent(rest)]
}
