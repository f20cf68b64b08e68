import { duration } from '#lib/words.ts'
import type { RunEvent } from '../model/events.ts'
import { dim, indent, styled, table, type Line } from './text.ts'

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'
const MOST_HOSTS = 10
const BAR_WIDTH = 20
const INDENT = '      '

/** A host that only works on its task gets a line after this long; a quick run stays calm. */
const SLOW_MILLISECONDS = 500
/** The start of an upload only fills buffers, and says little about its pace. */
const PACE_MILLISECONDS = 2000

type Activity = Omit<Extract<RunEvent, { type: 'progress' }>, 'type' | 'host'> & {
  announced?: boolean
  /** How far it was when it was first heard of. */
  first?: { done: number; time: number }
}

/** Which hosts are still busy, and with what. */
export class Progress {
  #title: string | undefined
  #total = 0
  #started = Date.now()
  #waiting = new Set<string>()
  readonly #activities = new Map<string, Activity>()

  get isIdle(): boolean {
    return this.#waiting.size === 0
  }

  get elapsed(): number {
    return Date.now() - this.#started
  }

  begin(title: string | undefined, hosts: string[] = []): void {
    this.#title = title
    this.#total = hosts.length
    this.#started = Date.now()
    this.#waiting = new Set(hosts)
    this.#activities.clear()
  }

  note(host: string, activity: Activity): void {
    const earlier = this.#activities.get(host)
    const { announced, first = { done: activity.done ?? 0, time: Date.now() } } =
      earlier?.text === activity.text ? earlier : {}
    if (!activity.text) this.#activities.delete(host)
    else this.#activities.set(host, { ...activity, announced, first })
  }

  finish(host: string): void {
    this.#waiting.delete(host)
    this.#activities.delete(host)
  }

  /** For a pipe: each activity in hand, once. */
  takeNews(): [host: string, text: string][] {
    const news = [...this.#activities].filter(([, { announced }]) => !announced)
    for (const [, activity] of news) activity.announced = true
    return news.map(([host, activity]) => [host, `${activity.text}${timeLeft(activity)}`])
  }

  /** For a terminal: at most `rows` lines, however many hosts there are. */
  lines(rows: number, columns = 80): Line[] {
    if (this.#title === undefined && this.#activities.size === 0) return []
    const frame = SPINNER[Math.floor(Date.now() / 100) % SPINNER.length]!
    const done = this.#total > 1 ? `  ${this.#total - this.#waiting.size}/${this.#total}` : ''
    const head = [styled('cyan', `  ${frame} `), this.#title ?? 'Working', dim(`${done}  ${duration(this.elapsed)}`)]
    const busy = [...new Set([...this.#activities.keys(), ...(this.elapsed > SLOW_MILLISECONDS ? this.#waiting : [])])]
    const shown = busy.slice(0, Math.max(0, Math.min(MOST_HOSTS, rows - 2)))
    const width = Math.max(20, columns - INDENT.length - 2 - Math.max(...shown.map(({ length }) => length)))
    const rowsEach = Math.floor((rows - 2) / shown.length)
    const hosts = table(
      shown.flatMap((host) =>
        describe(this.#activities.get(host), width, rowsEach).map((text, row) => [row === 0 ? host : '', dim(text)]),
      ),
    )
    const more = busy.length > shown.length ? [[dim(`and ${busy.length - shown.length} more`)]] : []
    return [head, ...indent([...hosts, ...more], INDENT)]
  }
}

/** A long reason takes as many rows as there is room for, and the deadline is never what is cut. */
function describe(activity: Activity | undefined, width: number, rows: number): string[] {
  if (!activity) return ['working']
  if (activity.total) return [bar(activity.text + timeLeft(activity), activity.done ?? 0, activity.total)]
  const ending = timeLeft(activity)
  const pieces = activity.text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{1,${width}}`, 'g')) ?? []
  const last = pieces.splice(rows - 1).join(' ') || (pieces.pop() ?? '')
  if (last.length + ending.length <= width) return [...pieces, last + ending]
  if (pieces.length + 2 <= rows) return [...pieces, last, ending.trim()]
  return [...pieces, `${last.slice(0, Math.max(0, width - ending.length - 1))}…${ending}`]
}

function timeLeft({ deadline, first, done = 0, total = 0 }: Activity): string {
  if (deadline) return ` (gives up in ${duration(Math.max(0, deadline - Date.now()))})`
  const elapsed = Date.now() - (first?.time ?? Infinity)
  if (!first || elapsed < PACE_MILLISECONDS || done <= first.done || done >= total) return ''
  return ` (${duration((elapsed * (total - done)) / (done - first.done))} left)`
}

function bar(text: string, done: number, total: number): string {
  const filled = Math.round(BAR_WIDTH * Math.max(0, Math.min(1, done / total)))
  const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1)
  return `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${megabytes(done).padStart(megabytes(total).length)}/${megabytes(total)} MB  ${text}`
}
