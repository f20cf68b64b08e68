import type { Place } from '#lib/errors.ts'
import { duration, listSome } from '#lib/words.ts'
import type { Outcome } from '../model/events.ts'
import type { ShownDiffs } from './changes.ts'
import { blockers, isFailure, statusOf } from './model/status.ts'
import { detailLines, underHead } from './outcome.ts'
import { bold, dim, indent, styled, type Line } from './text.ts'

export interface ViewSettings {
  check: boolean
  verbosity: number
  /** One task whose results are the point, as in `exec`. */
  adHoc: boolean
  plannedDiffs?: ShownDiffs
}

interface Heading {
  name: string
  hosts: string[]
  place?: Place
  handler?: boolean
}

/** The lines of one task. Hosts with nothing to tell are only counted, so a task that changes nothing is one line. */
export class TaskView {
  readonly #heading: Heading
  readonly #settings: ViewSettings
  readonly #hostWidth: number
  readonly #shownDiffs: ShownDiffs
  readonly #streamed = new Set<string>()
  /** The hosts whose loop items have had lines, and whether one of those was a failure. */
  readonly #itemized = new Map<string, boolean>()
  /** Hosts by the word for their uneventful outcome. */
  readonly #quiet = new Map<string, string[]>()
  #isHeaded: boolean
  #slowest = 0

  constructor(heading: Heading, settings: ViewSettings) {
    this.#heading = heading
    this.#settings = settings
    this.#shownDiffs = new Map(settings.plannedDiffs)
    const longestName = heading.hosts.reduce((widest, host) => Math.max(widest, host.length), 0)
    this.#hostWidth = Math.min(24, longestName)
    this.#isHeaded = settings.adHoc
  }

  outcome(outcome: Outcome, label?: string): Line[] {
    const { host, status, delegate, replayed } = outcome
    const { check, verbosity, adHoc } = this.#settings
    this.#slowest = Math.max(this.#slowest, outcome.milliseconds)
    if (replayed) return label === undefined ? this.#count('done earlier', host) : []
    const itemsSaidAll = label === undefined && this.#itemized.get(host) === isFailure(outcome)
    const sequel = outcome.ignored ? 'ignored' : outcome.rescued && 'rescued'
    if (itemsSaidAll) return sequel ? this.note(host, `the failure is ${sequel}`) : []

    if (status === 'skipped' && outcome.message && !outcome.unknown && label === undefined && !adHoc) {
      return this.#count(`skipped (${outcome.message})`, host)
    }

    const view = { check, verbosity, wantsResult: adHoc, place: this.#heading.place, shownDiffs: this.#shownDiffs }
    const details = detailLines(outcome, { ...view, streamed: this.#streamed.delete(host) })
    const isUneventful =
      details.length === 0 && (status === 'ok' || status === 'skipped') && !adHoc && blockers(outcome).length === 0
    if (isUneventful) return label === undefined ? this.#count(status, host) : []

    if (label !== undefined) this.#itemized.set(host, this.#itemized.get(host) || isFailure(outcome))
    const notes = [label === undefined ? '' : ` [${label}]`, delegate ? ` via ${delegate}` : ''].join('')
    return this.say(underHead([this.#name(host), '  ', statusOf(outcome, check), dim(notes)], details))
  }

  /** Whole lines of a command's output, as they come. */
  output(host: string, lines: Line[]): Line[] {
    this.#streamed.add(host)
    return this.say(lines.map((line) => [dim(`${host.padEnd(this.#hostWidth)}  │ `), ...line]))
  }

  note(host: string, text: string): Line[] {
    return this.say([[this.#name(host), dim(`  ${text}`)]])
  }

  /** Puts lines under the task's name, which is printed before the first of them. */
  say(lines: Line[]): Line[] {
    const head = this.#isHeaded ? [] : [['  • ', ...this.#title()]]
    this.#isHeaded = true
    return [...head, ...(this.#settings.adHoc ? lines : indent(lines, '      '))]
  }

  close(): Line[] {
    const quiet = [...this.#quiet]
    if (quiet.length === 0) return []
    if (this.#isHeaded) return this.say(quiet.map(([word, hosts]) => [dim(`${word}: ${listSome(hosts)}`)]))
    const counts = quiet.map(([word, hosts]) => `${hosts.length} ${word}`).join(', ')
    const tail = dim(` · ${counts}${this.#slowest >= 1000 ? ` · ${duration(this.#slowest)}` : ''}`)
    if (!this.#quiet.has('ok')) return [[dim(`  - ${this.#heading.name}`), tail]]
    return [[styled('green', '  ✓ '), ...this.#title(), tail]]
  }

  #count(word: string, host: string): Line[] {
    if (!this.#quiet.get(word)?.push(host)) this.#quiet.set(word, [host])
    return []
  }

  #title(): Line {
    return [this.#heading.name, dim(this.#heading.handler ? ' (handler)' : '')]
  }

  #name(host: string) {
    return bold(host.padEnd(this.#hostWidth))
  }
}
