import { changesItsTarget } from '../values/methods.ts'
import { Cursor } from './cursor.ts'
import { tokenizeExpression, tokenizeTemplate } from './lexer.ts'
import { parseTuple } from './parse-expression.ts'
import { parseStatements } from './parse-template.ts'
import type { Block, Expression, Statement, Syntax, Use } from './syntax.ts'

export { INLINE } from './settings.ts'

export interface Compiled<T> {
  root: T
  uses: Use[]
  blocks: ReadonlyMap<string, Block>
  /** Whether it may call `append` or the like, and so needs its own copy of each variable. */
  mutates: boolean
}

/** Sources come from the user's files, so there are few; this only guards a server that runs for months. */
const MOST_CACHED = 20_000

const expressions = new Map<string, Compiled<Expression>>()
const templatesBySyntax = new Map<Syntax, Map<string, Compiled<Statement[]>>>()

export function compileExpression(source: string): Compiled<Expression> {
  return expressions.get(source) ?? compile(expressions, source, new Cursor(tokenizeExpression(source)), parseTuple)
}

export function compileTemplate(source: string, syntax: Syntax): Compiled<Statement[]> {
  const cache = templatesBySyntax.get(syntax) ?? templatesBySyntax.set(syntax, new Map()).get(syntax)!
  return cache.get(source) ?? compile(cache, source, new Cursor(tokenizeTemplate(source, syntax)), parseStatements)
}

function compile<T>(
  cache: Map<string, Compiled<T>>,
  source: string,
  cursor: Cursor,
  parse: (cursor: Cursor) => T,
): Compiled<T> {
  const root = parse(cursor)
  if (cursor.peek().type !== 'end') throw cursor.unexpected('an operator or the end')
  const mutates = cursor.uses.some(
    ({ kind, name }) => kind === 'import' || (kind === 'method' && changesItsTarget(name)),
  )
  const compiled = { root, uses: cursor.uses, blocks: cursor.blocks, mutates }
  if (cache.size >= MOST_CACHED) cache.clear()
  cache.set(source, compiled)
  return compiled
}
