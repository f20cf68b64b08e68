import type { Report, RunEvent } from '../model/events.ts'

const TROUBLE: RunEvent['type'][] = ['warning', 'error']
const BRIEF: RunEvent['type'][] = [...TROUBLE, 'drift', 'baseline', 'progress']

/**
 * What a drift check prints. A `brief` one shows the verdict without the tasks that led to it. Whether a `quiet` one has
 * anything to say is known only at its end, so its events wait until then.
 */
export class QuietFilter {
  #types: RunEvent['type'][] | undefined
  #held: RunEvent[] | undefined
  #printer: Report | undefined

  constructor({ brief, quiet }: { brief: boolean; quiet: boolean }) {
    this.#types = brief ? BRIEF : undefined
    this.#held = quiet ? [] : undefined
  }

  before(printer: Report): Report {
    this.#printer = printer
    return {
      emit: (event) => {
        if (this.#types && !this.#types.includes(event.type)) return
        if (!this.#held) printer.emit(event)
        else if (event.type !== 'progress') this.#held.push(event)
      },
      // A check that never came to a verdict must be heard of.
      close: () => {
        this.end({ show: true })
        printer.close?.()
      },
    }
  }

  /** Prints or drops what has waited. Trouble that comes later is printed either way. */
  end({ show }: { show: boolean }): void {
    if (!this.#held) return
    if (show) for (const event of this.#held) this.#printer?.emit(event)
    else this.#types = TROUBLE
    this.#held = undefined
  }
}
