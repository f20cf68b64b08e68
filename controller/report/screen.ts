import { renderLine, type Line } from './text.ts'

const FRAME_MILLISECONDS = 100

export interface Output {
  write: (text: string) => unknown
  isTTY?: boolean
  columns?: number
  rows?: number
}

/** Lines that scroll, and on a terminal an area below them that is drawn again and again. */
export class Screen {
  readonly isLive: boolean
  readonly #out: Output
  readonly #err: Output
  readonly #env: NodeJS.ProcessEnv
  #view: ((rows: number, columns: number) => Line[]) | undefined
  #timer: NodeJS.Timeout | undefined
  #drawnRows = 0
  /** What was printed while a question is open. */
  #held: (() => void)[] | undefined

  constructor(out: Output = process.stdout, err: Output = process.stderr, env = process.env) {
    this.#out = out
    this.#err = err
    this.#env = env
    this.isLive = Boolean(out.isTTY) && env.TERM !== 'dumb'
  }

  print(lines: Line[]): void {
    this.#write(this.#out, lines)
  }

  printToStderr(lines: Line[]): void {
    this.#write(this.#err, lines)
  }

  /** Keeps the live area showing what `view` gives; without one, clears it. */
  show(view?: (rows: number, columns: number) => Line[]): void {
    if (!this.isLive) return
    this.#view = view
    clearInterval(this.#timer)
    if (view) this.#timer = setInterval(() => this.#redraw(), FRAME_MILLISECONDS).unref()
    this.#redraw()
  }

  /** Leaves the terminal to `work`, and prints afterwards what came meanwhile. */
  async yieldTo<T>(work: () => Promise<T>): Promise<T> {
    this.#out.write(this.#erase())
    const held: (() => void)[] = []
    this.#held = held
    try {
      return await work()
    } finally {
      this.#held = undefined
      for (const write of held) write()
    }
  }

  #write(output: Output, lines: Line[]): void {
    if (lines.length === 0) return
    if (this.#held) return void this.#held.push(() => this.#write(output, lines))
    const colour = this.#hasColour(output)
    const text = lines.map((line) => `${renderLine(line, colour)}\n`).join('')
    // One write, so that the live area does not flicker.
    if (output === this.#out) output.write(this.#erase() + text + this.#draw())
    else {
      if (this.#drawnRows > 0) this.#out.write(this.#erase())
      output.write(text)
    }
  }

  #redraw(): void {
    const text = this.#held ? '' : this.#erase() + this.#draw()
    if (text) this.#out.write(text)
  }

  #erase(): string {
    const rows = this.#drawnRows
    this.#drawnRows = 0
    return rows > 0 ? `\r\x1b[${rows}A\x1b[J` : ''
  }

  #draw(): string {
    const lines = this.#view?.((this.#out.rows || 24) - 2, this.#out.columns || 80) ?? []
    if (lines.length === 0) return ''
    this.#drawnRows = lines.length
    const text = lines.map((line) => `${renderLine(line, this.#hasColour(this.#out), this.#out.columns || 80)}\n`)
    // Wrapping is off meanwhile: a line of wide characters would take two rows, and only one would be erased.
    return `\x1b[?7l${text.join('')}\x1b[?7h`
  }

  #hasColour({ isTTY }: Output): boolean {
    const { NO_COLOR, FORCE_COLOR, TERM } = this.#env
    if (NO_COLOR) return false
    return FORCE_COLOR ? FORCE_COLOR !== '0' : Boolean(isTTY) && TERM !== 'dumb'
  }
}
