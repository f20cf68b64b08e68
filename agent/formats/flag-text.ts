// Edits a flag in a unit or an environment file, where it stands inside a variable's quotes or on a continued line.
import { lineEnd, lineStart, nextLine, splice, type Range } from './splice.ts'

const VALUE = String.raw`(?:\\"[^"]*\\"|"[^\s"][^"\n]*"|'[^\s'][^'\n]*'|[^\s"'\\])`

/** Its first use outside a comment. `value` is where that is written, with any quotes. */
export function findFlag(text: string, word: string): (Range & { value: Range }) | undefined {
  const name = word.replace(/[^\w-]/g, '\\$&')
  const pattern = new RegExp(String.raw`(?<=^|[\s"'=])${name}(?![\w-])(?:(=|[ \t]+(?=[^\s"'\\$#-]))(${VALUE}*))?`, 'gm')
  const found = [...text.matchAll(pattern)].find(
    ({ index }) => !/^\s*[#;]/.test(text.slice(lineStart(text, index), index)),
  )
  if (!found) return undefined
  const end = found.index + found[0].length
  return { start: found.index, end, value: { start: end - (found[2]?.length ?? 0), end } }
}

/** `word` has its dashes. A line that it had to itself goes with it. */
export function withoutFlag(text: string, word: string): string {
  const flag = findFlag(text, word)
  if (!flag) return text
  let { start, end } = flag
  const [before, after] = [text.slice(lineStart(text, start), start), text.slice(end, lineEnd(text, end))]
  if (before.trim() === '' && after.trim() === '\\') [start, end] = [lineStart(text, start), nextLine(text, end)]
  else if (/\S[ \t]+$/.test(before)) start -= before.length - before.trimEnd().length
  else end += after.length - after.trimStart().length
  return splice(text, [{ start, end, text: '' }])
}

/** `change` gets the value without its quotes, which stay. */
export function withFlagValue(text: string, word: string, change: (value: string) => string): string {
  const range = findFlag(text, word)?.value
  if (!range) return text
  const [, quote = '', value = ''] = /^(\\?["']|)(.*)\1$/.exec(text.slice(range.start, range.end)) ?? []
  return splice(text, [{ ...range, text: quote + change(value) + quote }])
}
