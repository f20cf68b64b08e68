import type { Token } from './lexer.ts'
import { syntaxError, type Block, type Use } from './syntax.ts'

const DEEPEST = 100

/** The parser's position among the tokens. */
export class Cursor {
  readonly uses: Use[] = []
  readonly blocks = new Map<string, Block>()
  /** Whether `break` and `continue` have a loop to act on. */
  inLoop = false
  readonly #tokens: Token[]
  #at = 0
  #depth = 0

  constructor(tokens: Token[]) {
    this.#tokens = tokens
  }

  peek(ahead = 0): Token {
    return this.#tokens[this.#at + ahead] ?? this.#tokens.at(-1)!
  }

  next(): Token {
    const token = this.peek()
    this.#at++
    return token
  }

  /** Whether this keyword or symbol comes next. */
  sees(word: string, ahead = 0): boolean {
    const { type, text } = this.peek(ahead)
    return text === word && (type === 'name' || type === 'symbol')
  }

  /** Moves past these words, if they all come next. */
  skip(...words: string[]): boolean {
    const found = words.every((word, ahead) => this.sees(word, ahead))
    if (found) this.#at += words.length
    return found
  }

  expect(word: string): void {
    if (!this.skip(word)) throw this.unexpected(`\`${word}\``)
  }

  name(): string {
    if (this.peek().type !== 'name') throw this.unexpected('a name')
    return this.next().text
  }

  /** Items with commas between them, up to and past the closing symbol. */
  listUntil<T>(closing: string, item: () => T): T[] {
    const items: T[] = []
    while (!this.skip(closing)) {
      items.push(item())
      if (!this.skip(',') && !this.sees(closing)) throw this.unexpected(`\`,\` or \`${closing}\``)
    }
    return items
  }

  nested<T>(parse: () => T): T {
    if (++this.#depth > DEEPEST) throw syntaxError(`The template nests more than ${DEEPEST} deep.`, this.peek().line)
    const result = parse()
    this.#depth--
    return result
  }

  note(kind: Use['kind'], name: string): void {
    this.uses.push({ kind, name })
  }

  unexpected(wanted: string): Error {
    const { type, text, line } = this.peek()
    const found = type === 'end' ? 'the end' : type === 'string' ? 'a string' : `\`${text}\``
    return syntaxError(`Expected ${wanted}, but found ${found}.`, line)
  }
}
