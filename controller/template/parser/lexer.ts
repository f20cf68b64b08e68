import { NodemendError } from '#lib/errors.ts'
import { decodeEscapes } from '../../files/escapes.ts'
import type { Syntax } from './syntax.ts'

export interface Token {
  type: 'text' | 'name' | 'number' | 'string' | 'symbol' | 'end'
  text: string
  line: number
}

const HEADER = /^#jinja2:(.*)\r?\n/
const OPENING = /\{%([-+]?)\s*raw\s*(?:-%\}\s*|%\})|\{[{%#]([-+]?)/g
const END_RAW = /\{%([-+]?)\s*endraw\s*([-+]?)%\}/g
const END_COMMENT = /([-+]?)#\}/g
const CLOSING = { '{{': /(-?)\}\}/y, '{%': /([-+]?)%\}/y }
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

/** The place has only a line. Whoever knows the file adds it. */
export function syntaxError(message: string, line: number, hint?: string): NodemendError {
  return new NodemendError('invalid-template', message, { hint, place: { file: '', line } })
}

export function tokenizeTemplate(source: string, syntax: Syntax): Token[] {
  return new Lexer(source.replace(/\r\n?/g, '\n').replace(/\n$/, ''), applyHeader(source, syntax)).template()
}

export function tokenizeExpression(source: string): Token[] {
  return new Lexer(source, { trimBlocks: false, lstripBlocks: false, rawStrings: false }).expression()
}

/** The syntax as a first line such as `#jinja2: lstrip_blocks: True` changes it. */
export function applyHeader(source: string, defaults: Syntax): Syntax {
  const syntax = { ...defaults }
  for (const setting of HEADER.exec(source)?.[1]?.split(',') ?? []) {
    const [, name, value] = /^\s*(trim_blocks|lstrip_blocks)\s*:\s*["']?([Tt]rue|[Ff]alse)["']?\s*$/.exec(setting) ?? []
    if (!value) {
      const hint = '`#jinja2:` takes trim_blocks and lstrip_blocks, as True or False.'
      throw syntaxError(`The setting \`${setting.trim()}\` is not supported.`, 1, hint)
    }
    syntax[name === 'trim_blocks' ? 'trimBlocks' : 'lstripBlocks'] = value.toLowerCase() === 'true'
  }
  return syntax
}

class Lexer {
  readonly #source: string
  readonly #syntax: Syntax
  readonly #tokens: Token[] = []
  #at = 0
  #line = 1

  constructor(source: string, syntax: Syntax) {
    this.#source = source
    this.#syntax = syntax
  }

  expression(): Token[] {
    while (this.#at < this.#source.length) this.#word(false)
    this.#push('end', '')
    return this.#tokens
  }

  template(): Token[] {
    this.#moveTo(HEADER.exec(this.#source)?.[0].length ?? 0)
    for (let opening; (opening = this.#find(OPENING));) {
      const mark = opening[0].slice(0, 2)
      this.#textBefore(opening, opening[1] ?? opening[2]!, mark !== '{{')
      if (opening[1] !== undefined) this.#raw()
      else if (mark === '{{' || mark === '{%') this.#tag(mark)
      else this.#comment()
    }
    if (this.#at < this.#source.length) this.#push('text', this.#source.slice(this.#at))
    this.#push('end', '')
    return this.#tokens
  }

  #raw(): void {
    const end = this.#find(END_RAW)
    if (!end) throw syntaxError('`{% raw %}` has no `{% endraw %}`.', this.#line)
    this.#textBefore(end, end[1]!, true)
    this.#trimAfter(end[2]!, true)
  }

  #comment(): void {
    const end = this.#find(END_COMMENT)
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
      const end = braces <= 0 && this.#find(CLOSING[mark])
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
    else if (sign === '' && isBlock && this.#syntax.lstripBlocks) {
      const lineStart = text.lastIndexOf('\n') + 1
      const startsLine = lineStart > 0 || this.#at === 0 || this.#source[this.#at - 1] === '\n'
      if (startsLine && text.slice(lineStart).trim() === '') text = text.slice(0, lineStart)
    }
    if (text) this.#push('text', text)
    this.#moveTo(tag.index + tag[0].length)
  }

  #trimAfter(sign: string, isBlock: boolean): void {
    if (sign === '-') this.#moveTo(this.#at + this.#find(/\s*/y)![0].length)
    else if (sign === '' && isBlock && this.#syntax.trimBlocks && this.#source[this.#at] === '\n')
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
    this.#tokens.push({ type, text, line: this.#line })
  }
}
