import { renameSync } from 'node:fs'
import { join } from 'node:path'
import { isError } from '../../protocol/errors.ts'
import { damaged, readStored, writeStored } from '../../protocol/stored.ts'

const FORMAT = 1

interface Lists {
  /** Runs that may have temporary changes in place. */
  runs: string[]
  /** Handlers that were notified and have not run. */
  owed: string[]
}

/** What a run leaves to the next one, should it be killed. Only the holder of the lock writes it. */
export class Pending {
  /** Set if the file was damaged. */
  warning: string | undefined
  readonly #path: string
  readonly #lists: Lists

  constructor(statePath: string) {
    this.#path = join(statePath, 'pending.json')
    try {
      const { runs = [], owed = [] } = readStored<Lists>(this.#path, FORMAT) ?? {}
      if (![runs, owed].every(Array.isArray)) throw damaged(this.#path)
      this.#lists = { runs, owed }
    } catch (error) {
      if (!isError(error, 'unreadable-file')) throw error
      renameSync(this.#path, `${this.#path}.damaged`)
      this.#lists = { runs: [], owed: [] }
      this.warning = `${this.#path} was damaged and is now pending.json.damaged. A handler or a cordon of a run that broke off may have been forgotten.`
    }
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
