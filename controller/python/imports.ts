// Reads what a Python file imports, without Python.

const STRING_OR_COMMENT = /#.*|("""|''')(?:\\[^]|[^\\])*?\1|(["'])(?:\\[^]|[^\\\n])*?\2/g
const IMPORT =
  /(?:^|[:;])[ \t]*(?:from[ \t]+([\w. ]+?)[ \t]*\bimport\b[ \t]*(\([^)]*\)|[^;\n]*)|import[ \t]+([^;\n]*))/gm

export interface Import {
  /** Absolute, with dots. */
  module: string
  /** What is taken from it, which may be modules too. */
  names: string[]
  /** It is in no `try`, `if` or function. */
  isCertain: boolean
}

/** The file without its strings and comments, and with continued lines joined. */
export function codeOf(source: string): string {
  return source.replace(/\r\n?/g, '\n').replace(STRING_OR_COMMENT, '').replaceAll('\\\n', ' ')
}

/** `within` is the package that relative imports start from. */
export function importsOf(source: string, within: string): Import[] {
  return [...codeOf(source).matchAll(IMPORT)].flatMap(([whole, from, taken, plain]) => {
    const isCertain = /^\w/.test(whole)
    const names = (taken ?? plain!).split(',').flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? [])
    if (from === undefined) return names.map((module) => ({ module, names: [], isCertain }))
    const [, dots, rest] = /^(\.*)(.*)/.exec(from.replaceAll(' ', ''))!
    const base = dots ? within.split('.').slice(0, 1 - dots.length || undefined) : []
    return [{ module: [...base, ...(rest ? [rest] : [])].join('.'), names, isCertain }]
  })
}
