// The grammar of GRUB's scripts. Words keep their quotes and variables until they are run.

export type Statement =
  | { kind: 'command'; words: string[]; body?: Statement[] }
  | { kind: 'if'; condition: Statement[]; body: Statement[]; otherwise: Statement[] }
  | { kind: 'while' | 'until'; condition: Statement[]; body: Statement[] }
  | { kind: 'for'; name: string; words: string[]; body: Statement[] }

const TOKEN = /\\\n|#.*|(?:'[^']*'|"(?:\\[^]|[^"\\])*"|\\[^]|\$\{[^}]*\}|[^\s;{}'"\\])+|\n|\S/g
const PIECE = /'([^']*)'|\$?"((?:\\[^]|[^"\\])*)"|\\([^])|\$\{([^}]*)\}|\$(\w+|[?#@*])|[^]/g
const IN_QUOTES = /\\([$"\\\n])|\$\{([^}]*)\}|\$(\w+|[?#@*])/g
const OUT_OF_PLACE = /^(?:then|elif|else|fi|do|done|[{}'"\\])$/

/** Undefined if it has a syntax error. */
export function parseGrubScript(text: string): Statement[] | undefined {
  const tokens = (text.match(TOKEN) ?? []).filter((token) => token !== '\\\n' && !token.startsWith('#'))
  let at = 0
  let isBroken = false

  /** Takes the token that ends them too. */
  function statementsTo(...ends: (string | undefined)[]): Statement[] {
    const statements: Statement[] = []
    while (!isBroken) {
      const token = tokens[at++]
      if (ends.includes(token)) break
      if (token === undefined || OUT_OF_PLACE.test(token)) isBroken = true
      else if (token !== '\n' && token !== ';') statements.push(statement(token))
    }
    return statements
  }

  function statement(first: string): Statement {
    if (first === 'if') {
      const [condition, body] = [statementsTo('then'), statementsTo('elif', 'else', 'fi')]
      const end = tokens[at - 1]
      const otherwise = end === 'elif' ? [statement('if')] : end === 'else' ? statementsTo('fi') : []
      return { kind: first, condition, body, otherwise }
    }
    if (first === 'while' || first === 'until') {
      return { kind: first, condition: statementsTo('do'), body: statementsTo('done') }
    }
    const words = [first]
    while (!/^[\n;{}'"\\]$/.test(tokens[at] ?? ';')) words.push(tokens[at++]!)
    if (first === 'for') {
      statementsTo('do')
      return { kind: first, name: words[1] ?? '', words: words.slice(3), body: statementsTo('done') }
    }
    while (first === 'function' && tokens[at] === '\n') at++
    if (tokens[at] !== '{') return { kind: 'command', words }
    at++
    return { kind: 'command', words, body: statementsTo('}') }
  }

  const script = statementsTo(undefined)
  return isBroken ? undefined : script
}

/** The arguments that a word becomes. Outside quotes, a variable's value is split at blanks. */
export function expandWord(word: string, valueOf: (name: string) => string): string[] {
  const fields: (string | undefined)[] = [undefined]
  const append = (text: string) => fields.push((fields.pop() ?? '') + text)
  const unquote = (_: string, escaped?: string, braced?: string, name = braced) =>
    escaped?.replace('\n', '') ?? valueOf(name!)
  for (const [piece, single, double, escaped, braced, name = braced] of word.matchAll(PIECE)) {
    if (name === undefined) {
      append(single ?? double?.replace(IN_QUOTES, unquote) ?? escaped?.replace('\n', '') ?? piece)
      continue
    }
    const [first, ...others] = valueOf(name).split(/[ \t\n]+/)
    if (first) append(first)
    fields.push(...others.map((other) => other || undefined))
  }
  return fields.filter((field) => field !== undefined)
}

/** The variables of a grubenv. */
export function parseGrubEnv(text: string): [name: string, value: string][] {
  const lines = [...text.matchAll(/^([^#=\n]+)=((?:\\[^]|[^\n])*)/gm)]
  return lines.map(([, name, value]) => [name!, value!.replace(/\\([^])/g, '$1')])
}
