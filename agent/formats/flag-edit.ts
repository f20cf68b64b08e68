// Sets and removes long flags in a command line, and leaves the rest of its text alone.
import { shellQuote } from '#lib/data.ts'
import type { Word } from './assignments.ts'
import { splice, type Splice } from './splice.ts'

/** The indexes of each use of a flag, and of its last word: `--name value` has two. It reads as `flagList` does. */
export function usesOfFlag(words: string[], name: string): { first: number; last: number }[] {
  return words.flatMap((word, first) => {
    if (word.startsWith(`--${name}=`)) return { first, last: first }
    const hasValue = words[first + 1]?.startsWith('-') === false
    return word === `--${name}` ? { first, last: hasValue ? first + 1 : first } : []
  })
}

/** `words` are those of the command line in `text`. A new flag goes last, and is set off as the flag before it is. */
export function withFlag(text: string, words: Word[], name: string, value: string | undefined): string {
  const texts = words.map((word) => word.text)
  const uses = usesOfFlag(texts, name)
  if (uses.length === 0 && value !== undefined) {
    const lastFlag = texts.findLastIndex((word) => word.startsWith('--'))
    const at = words.at(-1)?.end ?? text.length
    const added = (gapBefore(text, words, lastFlag) || ' ') + shellQuote(`--${name}=${value}`)
    return splice(text, [{ start: at, end: at, text: added }])
  }
  const splices = uses.map(({ first, last }): Splice => {
    const { start, end } = words[last]!
    if (value === undefined) return { start: words[first]!.start - gapBefore(text, words, first).length, end, text: '' }
    return { start, end, text: shellQuote(first === last ? `--${name}=${value}` : value) }
  })
  return splice(text, splices)
}

/** Empty if it holds a comment, which must be neither copied nor removed. */
function gapBefore(text: string, words: Word[], index: number): string {
  const gap = index > 0 ? text.slice(words[index - 1]!.end, words[index]!.start) : ''
  return /^[\s\\]*$/.test(gap) ? gap : ''
}
