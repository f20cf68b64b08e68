/** Runs a limited number of jobs at a time, in the order of asking. */
export class Slots {
  limit: number
  #running = 0
  readonly #waiting: (() => void)[] = []

  constructor(limit: number) {
    this.limit = limit
  }

  async run<T>(job: () => Promise<T>): Promise<T> {
    if (this.#running < this.limit) this.#running++
    else await new Promise<void>((resolve) => this.#waiting.push(resolve))
    try {
      return await job()
    } finally {
      const next = this.#running <= this.limit ? this.#waiting.shift() : undefined
      if (next) next()
      else this.#running--
    }
  }
}
