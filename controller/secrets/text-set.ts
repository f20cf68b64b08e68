import type { Span } from '#lib/secret-shapes.ts'

export type { Span }

/** The length of the pieces by which texts are found, and so of the shortest text. */
export const PIECE = 4

/** Texts to search for. Thousands are added between searches, which would compile a pattern anew each time. */
export class TextSet {
  readonly #texts = new Set<string>()
  /** The lengths of the texts, by the hash of their first piece. */
  readonly #lengths = new Map<number, Set<number>>()
  /** By hash, whether any text starts or ends with such a piece. */
  readonly #starts = new Uint8Array(0x10000)
  readonly #ends = new Uint8Array(0x10000)

  has(text: string): boolean {
    return this.#texts.size > 0 && this.#texts.has(text)
  }

  add(text: string): void {
    if (text.length < PIECE) return
    const start = hashAt(text, 0)
    this.#texts.add(text)
    this.#lengths.set(start, (this.#lengths.get(start) ?? new Set<number>()).add(text.length))
    this.#starts[start] = this.#ends[hashAt(text, text.length - PIECE)] = 1
  }

  /** Where the texts stand in a longer one. The spans may overlap. */
  spansIn(text: string): Span[] {
    const spans: Span[] = []
    if (this.#texts.size === 0) return spans
    for (let start = 0, covered = 0; start + PIECE <= text.length; start++) {
      const hash = hashAt(text, start)
      if (!this.#starts[hash]) continue
      for (const length of this.#lengths.get(hash)!) {
        const end = start + length
        if (end <= covered || end > text.length || !this.#ends[hashAt(text, end - PIECE)]) continue
        if (this.#texts.has(text.slice(start, end))) spans.push([start, (covered = end)])
      }
    }
    return spans
  }
}

function hashAt(text: string, start: number): number {
  let hash = 0
  for (let index = start; index < start + PIECE; index++) hash = hash * 41 + text.charCodeAt(index)
  return hash & 0xffff
}
