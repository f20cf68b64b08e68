// A stored run has its secrets only as masks in the text that it showed, so this has to compare text with text.
// It decides nothing about the course of a rollback: all that it does is hide more.
import type { ChangeReport } from '#protocol/change.ts'
import { FILE_KINDS } from '../agents/previews.ts'
import { MASK, maskText, rememberSecret } from '../secrets/index.ts'

/** A run's task names, paths and commands as it showed them. Where one comes back in clear, it tells what was masked. */
export class MaskedPhrases {
  readonly #shown = new Set<string>()
  /** What stood before the first mask and after the last. Those that tell most come first. */
  readonly #masked: [before: string, after: string][] = []

  addTask(name: string): void {
    this.#add(`Undo: ${name}`)
    this.#add(`"${name}"`)
  }

  addChange({ kind, summary }: Pick<ChangeReport, 'kind' | 'summary'>): void {
    // An undo has another verb, and the same path.
    const path = FILE_KINDS.includes(kind) || kind === 'unmount' ? / [/*].*/s.exec(summary)?.[0] : undefined
    this.#add(path ?? (kind === 'command' ? `: ${summary}` : ` ${summary}`))
  }

  /** Has what stands in the masks' places masked from now on. The texts of diffs are passed over. */
  learnFrom(value: unknown): void {
    if (this.#masked.length === 0) return
    if (typeof value === 'string') for (const phrase of this.#masked) this.#learn(` ${value}`, ...phrase)
    else if (typeof value === 'object' && value !== null)
      for (const [key, item] of Object.entries(value)) if (key !== 'diff') this.learnFrom(item)
  }

  #add(phrase: string): void {
    const line = phrase.replaceAll('\n', ' ')
    const parts = line.split(MASK)
    if (parts.length > 1 && !this.#shown.has(line)) {
      this.#masked.push([parts[0]!, parts.at(-1)!])
      this.#masked.sort((a, b) => b[0].length + b[1].length - a[0].length - a[1].length)
    }
    this.#shown.add(line)
  }

  #learn(text: string, before: string, after: string): void {
    const line = text.replaceAll('\n', ' ')
    // A path that begins with a mask may be any path.
    const mark = before === ' ' ? ' /' : before
    for (let start = line.indexOf(mark); start >= 0; start = line.indexOf(mark, start + 1)) {
      const end = line.lastIndexOf(after)
      if (end > start + before.length && !this.#wasShown(text.slice(start)))
        return rememberSecret(text.slice(start + before.length, end))
    }
  }

  /** Whether the run showed just this: the whole text, or the line, quoted name or path that it begins with. */
  #wasShown(text: string): boolean {
    const head = /^(?:"[^"]*"| \/\S*|.*)/.exec(text)![0]
    return this.#shown.has(head) || this.#shown.has(maskText(text))
  }
}
