import { join } from 'node:path'
import { readStored, writeStored } from '../../protocol/stored.ts'

const FORMAT = 1

interface Lists {
  /** Runs that may have temporary changes in place. */
  runs: string[]
  /** Handlers that were notified and have not run. */
  owed: string[]
}

/** What a run leaves to the next one, should it be killed. Only the holder of the lock writes it. */
export class Pending {
  readonly #path: string
  readonly #lists: Lists

  constructor(statePath: string) {
    this.#path = join(statePath, 'pending.json')
    const { runs = [], owed = [] } = readStored<Lists>(this.#path, FORMAT) ?? {}
    this.#lists = { runs, owed }
  }

  list(name: keyof Lists): string[] {
    return this.#lists[name]
  }

  add(name: keyof Lists, items: string[]): void {
    this.#store(name, [...new Set([...this.#lists[name], ...items])])
  }

  drop(name: keyof Lists, items: string[]): void {
    this.#store(
      name,
      this.#lists[name].filter((item) => !items.includes(item)),
    )
  }

  #store(name: keyof Lists, items: string[]): void {
    if (items.length === this.#lists[name].length) return
    writeStored(this.#path, FORMAT, { ...this.#lists, [name]: items })
    this.#lists[name] = items
  }
}
