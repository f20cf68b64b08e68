import { decodeEscapes } from '../../files/escapes.ts'
import { applyHeader, HEADER, INLINE } from './settings.ts'
import { syntaxError, type Syntax } from './syntax.ts'

export interface Token {
  type: 'text' | 'name' | 'number' | 'string' | 'symbol' | 'end'
  text: string
  line: number
}

const WORDS = [
  ['space', /\s+/y],
  ['name', /[\p{ID_Start}_]\p{ID_Continue}*/uy],
  [
    'number',
    /0b[01_]+|0o[0-7_]+|0x[\da-f_]+|(?<!\.)\d[\d_]*(?:\.\d[\d_]*(?:e[+-]?\d+)?|e[+-]?\d+)|[1-9][\d_]*|0[0_]*/iy,
  ],
  ['string', /'[^'\\]*(?:\\[^][^'\\]*)*'|"[^"\\]*(?:\\[^][^"\\]*)*"/y],
  ['symbol', /\*\*|\/\/|[=!<>]=|[-+*/%~[\](){}<>=.:|,]/y],
] as const

const patternsBySyntax = new Map<Syntax, ReturnType<typeof patternsOf>>()

/** Whatever the delimiters are, the tokens have the usual ones. */
export function tokenizeTemplate(source: string, given: Syntax): Token[] {
  const syntax = applyHeader(source, given)
  const text = source.replace(/\r\n?/g, '\n')
  return new Lexer(syntax.keep_trailing_newline ? text : text.replace(/\n$/, ''), syntax).template()
}

export function tokenizeExpression(source: string): Token[] {
  return new Lexer(source, INLINE).expression()
}

function patternsOf(syntax: Syntax) {
  const starts = [syntax.variable_start_string, syntax.block_start_string, syntax.comment_start_string]
  const ends = [syntax.variable_end_string, syntax.block_end_string, syntax.comment_end_string]
  if (new Set(starts).size < 3 || [...starts, ...ends].includes(''))
    throw syntaxError('Variables, blocks and comments must start with different delimiters, and none may be empty.', 1)
  const escape = (text: string) => text.replace(/\W/g, '\\$&')
  const [valueEnd, blockEnd, commentEnd] = ends.map(escape)
  const block = escape(syntax.block_start_string)
  const anyStart = starts.sort((a, b) => b.length - a.length).map(escape)
  return {
    opening: new RegExp(
      `${block}([-+]?)\\s*raw\\s*(?:-${blockEnd}\\s*|${blockEnd})|(${anyStart.join('|')})([-+]?)`,
      'g',
    ),
    endRaw: new RegExp(`${block}([-+]?)\\s*endraw\\s*([-+]?)${blockEnd}`, 'g'),
    endComment: new RegExp(`([-+]?)${commentEnd}`, 'g'),
    '{{': new RegExp(`(-?)${valueEnd}`, 'y'),
    '{%': new RegExp(`([-+]?)${blockEnd}`, 'y'),
  }
}

class Lexer {
  readonly #source: string
  readonly #syntax: Syntax
  readonly #patterns: ReturnType<typeof patternsOf>
  readonly #tokens: Token[] = []
  #at = 0
  #line = 1

  constructor(source: string, syntax: Syntax) {
    this.#source = source
    this.#syntax = syntax
    this.#patterns = patternsBySyntax.get(syntax) ?? patternsOf(syntax)
    patternsBySyntax.set(syntax, this.#patterns)
  }

  expression(): Token[] {
    while (this.#at < this.#source.length) this.#word(false)
    this.#push('end', '')
    return this.#tokens
  }

  template(): Token[] {
    this.#moveTo(HEADER.exec(this.#source)?.[0].length ?? 0)
    for (let opening; (opening = this.#find(this.#patterns.opening));) {
      const [, rawSign, start, sign] = opening
      const isValue = start === this.#syntax.variable_start_string
      this.#textBefore(opening, rawSign ?? sign!, !isValue)
      if (rawSign !== undefined) this.#raw()
      else if (start === this.#syntax.comment_start_string) this.#comment()
      else this.#tag(isValue ? '{{' : '{%')
    }
    if (this.#at < this.#source.length) this.#push('text', this.#source.slice(this.#at))
    this.#push('end', '')
    return this.#tokens
  }

  #raw(): void {
    const end = this.#find(this.#patterns.endRaw)
    if (!end) throw syntaxError('`{% raw %}` has no `{% endraw %}`.', this.#line)
    this.#textBefore(end, end[1]!, true)
    this.#trimAfter(end[2]!, true)
  }

  #comment(): void {
    const end = this.#find(this.#patterns.endComment)
    if (!end) {
      const hint = "For the text itself, write `{{ '{#' }}`."
      throw syntaxError('`{#` opens a comment that no `#}` closes.', this.#line, hint)
    }
    this.#moveTo(end.index + end[0].length)
    this.#trimAfter(end[1]!, true)
  }

  #tag(mark: '{{' | '{%'): void {
    const line = this.#line
    const closing = mark === '{{' ? '}}' : '%}'
    this.#push('symbol', mark)
    for (let braces = 0; this.#at < this.#source.length;) {
      const end = braces <= 0 && this.#find(this.#patterns[mark])
      if (end) {
        this.#push('symbol', closing)
        this.#moveTo(this.#at + end[0].length)
        return this.#trimAfter(end[1]!, mark === '{%')
      }
      const word = this.#word(mark === '{{' && this.#syntax.rawStrings)
      braces += Number(word === '{') - Number(word === '}')
    }
    throw syntaxError(`\`${mark}\` has no \`${closing}\`.`, line)
  }

  #word(rawStrings: boolean): string {
    for (const [type, pattern] of WORDS) {
      const word = this.#find(pattern)?.[0]
      if (word === undefined) continue
      if (type === 'string') this.#push(type, rawStrings ? word.slice(1, -1) : this.#unescape(word.slice(1, -1)))
      else if (type !== 'space') this.#push(type, word)
      this.#moveTo(this.#at + word.length)
      return word
    }
    const character = this.#source[this.#at]!
    throw syntaxError(
      /['"]/.test(character) ? 'A string has no closing quote.' : `Unexpected \`${character}\`.`,
      this.#line,
    )
  }

  #unescape(text: string): string {
    return text.replace(/\\(?:[xuU][\da-fA-F]*|[0-7]+|[^])/g, (escape) => {
      const decoded = escape === '\\\n' ? '' : decodeEscapes(escape, { octal: true })
      if (decoded !== escape || !/^\\[xuUN]/.test(escape)) return decoded
      throw syntaxError(`\`${escape.slice(0, 2)}\` is not a complete escape.`, this.#line, 'Double the backslash.')
    })
  }

  #textBefore(tag: RegExpExecArray, sign: string, isBlock: boolean): void {
    let text = this.#source.slice(this.#at, tag.index)
    if (sign === '-') text = text.trimEnd()
    else if (sign === '' && isBlock && this.#syntax.lstrip_blocks) {
      const lineStart = text.lastIndexOf('\n') + 1
      const startsLine = lineStart > 0 || this.#at === 0 || this.#source[this.#at - 1] === '\n'
      if (startsLine && text.slice(lineStart).trim() === '') text = text.slice(0, lineStart)
    }
    if (text) this.#push('text', text)
    this.#moveTo(tag.index + tag[0].length)
  }

  #trimAfter(sign: string, isBlock: boolean): void {
    if (sign === '-') this.#moveTo(this.#at + this.#find(/\s*/y)![0].length)
    else if (sign === '' && isBlock && this.#syntax.trim_blocks && this.#source[this.#at] === '\n')
      this.#moveTo(this.#at + 1)
  }

  #find(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at
    return pattern.exec(this.#source)
  }

  #moveTo(position: number): void {
    for (; this.#at < position; this.#at++) if (this.#source[this.#at] === '\n') this.#line++
  }

  #push(type: Token['type'], text: string): void {
    const { newline_sequence: newline } = this.#syntax
    this.#tokens.push({ type, text: type === 'text' ? text.replaceAll('\n', newline) : text, line: this.#line })
  }
}
