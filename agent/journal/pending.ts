import { renameSync } from 'node:fs'
import { join } from 'node:path'
import type { Dict } from '#lib/data.ts'
import { isError } from '#lib/errors.ts'
import { isTexts } from '#lib/shape.ts'
import { readStored, writeStored } from '#lib/stored.ts'

const FORMAT = 1

interface Lists {
  /** Runs that may have temporary changes in place. */
  runs: string[]
  /** Handlers that were notified and have not run, under the name that is stored. */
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
      this.#lists = readPending(statePath)
    } catch (error) {
      if (!isError(error, 'unreadable-file')) throw error
      renameSync(this.#path, `${this.#path}.damaged`)
      this.#lists = { runs: [], owed: [] }
      this.warning = `${this.#path} was damaged and is now pending.json.damaged. A handler or a cordon of an interrupted run may have been forgotten.`
    }
  }

  list(name: keyof Lists): string[] {
    return this.#lists[name]
  }

  add(name: keyof Lists, items: string[]): void {
    this.#store(name, [...new Set([...this.#lists[name], ...items])])
  }

  drop(name: keyof Lists, items: string[]): void {
    const rest = this.#lists[name].filter((item) => !items.includes(item))
    this.#store(name, rest)
  }

  #store(name: keyof Lists, items: string[]): void {
    if (items.length === this.#lists[name].length) return
    writeStored(this.#path, FORMAT, { ...this.#lists, [name]: items })
    this.#lists[name] = items
  }
}

export function readPending(statePath: string): Lists {
  return readStored(join(statePath, 'pending.json'), FORMAT, parseLists) ?? { runs: [], owed: [] }
}

function parseLists({ runs = [], owed = [] }: Dict): Lists | undefined {
  return isTexts(runs) && isTexts(owed) ? { runs, owed } : undefined
}
