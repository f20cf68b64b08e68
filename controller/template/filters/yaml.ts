import { isCollection } from '#lib/data.ts'
import { checkCharacters } from '../values/limits.ts'
import { scalarText } from './yaml-scalar.ts'

export interface YamlStyle {
  indent: number
  width: number
  sortKeys: boolean
  /** Null puts only the innermost lists and dicts in brackets. */
  flow: boolean | null
  explicitStart: boolean
  explicitEnd: boolean
}

/** The same bytes as Ansible writes, which js-yaml cannot give: any other layout would change files and restart pods. */
export function writeYaml(value: unknown, style: YamlStyle): string {
  return new Writer(style).document(value)
}

class Writer {
  readonly #style: YamlStyle
  readonly #lines: string[] = []
  #line = ''
  #size = 0

  constructor(style: YamlStyle) {
    this.#style = style
  }

  document(value: unknown): string {
    if (this.#style.explicitStart) this.#word('---')
    this.#node(value, -1, false, false)
    return [...this.#lines, this.#line, ...(this.#style.explicitEnd ? ['...'] : []), ''].join('\n')
  }

  /** `outer` is the indentation of the parent, or -1 at the top. */
  #node(value: unknown, outer: number, inFlow: boolean, inMapping: boolean): void {
    const inner = Math.max(outer, 0) + this.#style.indent
    if (!isCollection(value)) return this.#scalar(scalarText(value, inFlow), inner)
    const isList = Array.isArray(value)
    const entries = Object.entries(value)
    if (!isList && this.#style.sortKeys) entries.sort(([a], [b]) => (a < b ? -1 : 1))
    if (inFlow || entries.length === 0 || (this.#style.flow ?? !entries.some(([, item]) => isCollection(item)))) {
      return this.#flow(entries, isList, inner)
    }
    const indent = outer < 0 ? 0 : isList && inMapping ? outer : inner
    for (const [key, item] of entries) {
      if (/^[ -]*$/.test(this.#line) && this.#line.length <= indent) this.#line = this.#line.padEnd(indent)
      else this.#newLine(indent)
      this.#word(isList ? '-' : `${keyText(key, false)}:`)
      this.#node(item, indent, false, !isList)
    }
  }

  #flow(entries: [string, unknown][], isList: boolean, indent: number): void {
    this.#word(isList ? '[' : '{')
    for (const [index, [key, item]] of entries.entries()) {
      if (index > 0) this.#line += ','
      if (this.#line.length > this.#style.width) this.#newLine(indent)
      if (!isList) this.#word(`${keyText(key, true)}:`)
      this.#node(item, indent, true, !isList)
    }
    this.#line += isList ? ']' : '}'
  }

  /** Folds at the first single space past the width. */
  #scalar(text: string, indent: number): void {
    const [first = '', ...rest] = text.split(/( +|\n+)/)
    this.#word(first)
    for (let at = 0; at < rest.length; at += 2) {
      const [gap, word] = [rest[at]!, rest[at + 1]!]
      const isAtQuote =
        /^['"]/.test(text) &&
        ((at === 0 && first.length === 1) || (at === rest.length - 2 && (gap + word).length === 2))
      if (gap.startsWith('\n')) {
        for (let count = 0; count <= gap.length; count++) this.#newLine(count === gap.length ? indent : 0)
      } else if (this.#line.length <= this.#style.width || isAtQuote) this.#line += gap
      else if (gap === ' ') this.#newLine(indent)
      else if (text.startsWith('"')) {
        this.#newLine(indent)
        this.#line += `\\${gap.slice(1)}`
      } else this.#line += gap
      this.#line += word
    }
  }

  #word(text: string): void {
    this.#line += /^$|[ [{]$/.test(this.#line) ? text : ` ${text}`
  }

  #newLine(indent: number): void {
    this.#size += this.#line.length
    if (this.#lines.push(this.#line) % 1000 === 0) checkCharacters(this.#size)
    this.#line = ' '.repeat(indent)
  }
}

function keyText(key: string, inFlow: boolean): string {
  return key.includes('\n') ? JSON.stringify(key) : scalarText(key, inFlow)
}
