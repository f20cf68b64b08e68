import type { EventOf } from '../model/events.ts'
import { linesOf, type Line } from './text.ts'

/** Output without a newline is held back up to this length. */
const LONGEST_LINE = 4096

type Output = Omit<EventOf<'output'>, 'type'>

/** Commands' output in whole lines. With a `delay`, that of a command which ends within it is left to its result. */
export class LiveOutput {
  delay = 0
  readonly #print: (host: string, lines: Line[]) => void
  readonly #unfinished = new Map<string, string>()
  readonly #held = new Map<string, { lines: Line[] | undefined; timer: NodeJS.Timeout }>()

  constructor(print: (host: string, lines: Line[]) => void) {
    this.#print = print
  }

  add({ host, stream, text }: Output): void {
    const key = `${stream} ${host}`
    const pending = (this.#unfinished.get(key) ?? '') + text
    const end =
      pending.length > LONGEST_LINE && !pending.includes('\n') ? pending.length : pending.lastIndexOf('\n') + 1
    this.#unfinished.set(key, pending.slice(end))
    if (end === 0) return
    if (this.delay > 0 && !this.#held.has(host))
      this.#held.set(host, { lines: [], timer: setTimeout(() => this.#release(host), this.delay).unref() })
    const held = this.#held.get(host)
    const lines = linesOf(pending.slice(0, end))
    if (held?.lines) held.lines = held.lines.concat(lines)
    else this.#print(host, lines)
  }

  /** A command that was cut short has no output in its result. */
  end(host: string, isInResult: boolean): void {
    for (const stream of ['stdout', 'stderr'] as const)
      if (this.#unfinished.get(`${stream} ${host}`)) this.add({ host, stream, text: '\n' })
    if (!isInResult) this.#release(host)
    clearTimeout(this.#held.get(host)?.timer)
    this.#held.delete(host)
  }

  #release(host: string): void {
    const held = this.#held.get(host)
    if (!held?.lines) return
    this.#print(host, held.lines)
    held.lines = undefined
  }
}
