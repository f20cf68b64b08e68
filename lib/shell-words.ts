import { badArguments } from './errors.ts'

/** Splits text into words as Python's `shlex.split` does: quotes and backslashes count, and nothing is expanded. */
export function splitShellWords(text: string, { comments = false }: { comments?: boolean } = {}): string[] {
  const words: string[] = []
  let word: string | undefined
  let quote: string | undefined
  let inComment = false
  for (let index = 0; index < text.length; index++) {
    const char = text[index]!
    if (inComment) inComment = char !== '\n'
    else if (char === quote) quote = undefined
    else if (char === '\\' && quote !== "'") {
      const next = text[++index]
      if (next === undefined) throw badArguments('The text ends in a backslash.', 'Remove it, or write it twice.')
      word = (word ?? '') + (quote && next !== '"' && next !== '\\' ? char + next : next)
    } else if (quote) word += char
    else if (char === '"' || char === "'") {
      quote = char
      word ??= ''
    } else if (' \t\r\n'.includes(char) || (comments && char === '#')) {
      inComment = char === '#'
      if (word !== undefined) words.push(word)
      word = undefined
    } else word = (word ?? '') + char
  }
  if (quote) throw badArguments(`A ${quote} quote is never closed.`, 'Close it, or put a backslash before it.')
  return word === undefined ? words : [...words, word]
}
