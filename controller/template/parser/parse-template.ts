import { didYouMean } from '#lib/suggest.ts'
import type { Cursor } from './cursor.ts'
import { parseExpression, parseFilter, parseOr, parseTuple } from './parse-expression.ts'
import {
  syntaxError,
  type Application,
  type Block,
  type Expression,
  type Macro,
  type Statement,
  type Tag,
  type Target,
} from './syntax.ts'

/** Each parser starts after the tag's name, and stops before the last `%}` of its block. */
const TAGS = new Map<string, (cursor: Cursor) => Tag>([
  ['if', parseIf],
  ['for', parseFor],
  ['set', parseSet],
  ['filter', parseFilterBlock],
  ['with', parseWith],
  ['macro', parseMacro],
  ['call', parseCall],
  ['include', parseInclude],
  ['import', parseImport],
  ['from', parseFromImport],
  ['extends', (cursor) => ({ kind: 'extends', file: parseFileName(cursor) })],
  ['block', parseNamedBlock],
  ['print', (cursor) => ({ kind: 'output', value: parseTuple(cursor) })],
  // Ansible has these three only with `jinja2_extensions`.
  ['do', (cursor) => ({ kind: 'do', value: parseTuple(cursor) })],
  ['break', (cursor) => parseJump(cursor, 'break')],
  ['continue', (cursor) => parseJump(cursor, 'continue')],
])

/** Statements up to the end of the source, or up to the name of one of these closing tags. */
export function parseStatements(cursor: Cursor, closers: string[] = []): Statement[] {
  const statements: Statement[] = []
  const firstLine = cursor.peek().line
  while (cursor.peek().type !== 'end') {
    const { type, text, line } = cursor.next()
    if (type === 'text') statements.push({ kind: 'text', text, line })
    else if (text === '{{') {
      statements.push({ kind: 'output', value: parseTuple(cursor), line })
      cursor.expect('}}')
    } else if (closers.some((closer) => cursor.sees(closer))) return statements
    else statements.push({ ...parseTag(cursor, closers), line })
  }
  if (closers.length > 0) throw syntaxError(`A block has no \`{% ${closers.at(-1)} %}\`.`, firstLine)
  return statements
}

function parseTag(cursor: Cursor, closers: string[]): Tag {
  const { line } = cursor.peek()
  const name = cursor.name()
  const parse = TAGS.get(name)
  if (!parse) {
    const hint = didYouMean(name, [...closers, ...TAGS.keys()])
    throw syntaxError(`\`{% ${name} %}\` is not a supported tag here.`, line, hint)
  }
  const tag = cursor.nested(() => parse(cursor))
  cursor.expect('%}')
  return tag
}

function parseBody(cursor: Cursor, ...closers: string[]): Statement[] {
  cursor.skip(':')
  cursor.expect('%}')
  return parseStatements(cursor, closers)
}

function parseBlock(cursor: Cursor, closer: string): Statement[] {
  const body = parseBody(cursor, closer)
  cursor.expect(closer)
  return body
}

function parseElse(cursor: Cursor, closer: string): Statement[] {
  return cursor.name() === 'else' ? parseBlock(cursor, closer) : []
}

function parseIf(cursor: Cursor): Tag {
  const condition = parseTuple(cursor)
  const body = parseBody(cursor, 'elif', 'else', 'endif')
  const { line } = cursor.peek()
  const otherwise = cursor.skip('elif')
    ? [{ ...cursor.nested(() => parseIf(cursor)), line }]
    : parseElse(cursor, 'endif')
  return { kind: 'if', condition, body, otherwise }
}

function parseFor(cursor: Cursor): Tag {
  const target = parseTarget(cursor)
  cursor.expect('in')
  const items = parseTuple(cursor, parseOr)
  const condition = cursor.skip('if') ? parseExpression(cursor) : undefined
  const recursive = cursor.skip('recursive')
  const body = within(cursor, true, () => parseBody(cursor, 'else', 'endfor'))
  return { kind: 'for', target, items, condition, recursive, body, otherwise: parseElse(cursor, 'endfor') }
}

function within(cursor: Cursor, inLoop: boolean, parse: () => Statement[]): Statement[] {
  const outer = cursor.inLoop
  cursor.inLoop = inLoop
  const body = parse()
  cursor.inLoop = outer
  return body
}

function parseJump(cursor: Cursor, kind: 'break' | 'continue'): Tag {
  if (!cursor.inLoop) throw syntaxError(`\`{% ${kind} %}\` is outside a loop.`, cursor.peek().line)
  return { kind }
}

function parseNamedBlock(cursor: Cursor): Tag {
  const { line } = cursor.peek()
  const name = cursor.name()
  const scoped = cursor.skip('scoped')
  const block: Block = {
    kind: 'block',
    name,
    scoped,
    body: within(cursor, false, () => parseBlock(cursor, 'endblock')),
  }
  if (cursor.blocks.has(name)) throw syntaxError(`There are two blocks named \`${name}\`.`, line)
  cursor.blocks.set(name, block)
  cursor.skip(name)
  return block
}

function parseSet(cursor: Cursor): Tag {
  const target = cursor.sees('.', 1) ? parseNamespaceTarget(cursor) : parseTarget(cursor)
  if (cursor.skip('=')) return { kind: 'set', target, value: parseTuple(cursor) }
  return {
    kind: 'capture',
    target,
    filters: parseFilters(cursor),
    body: within(cursor, false, () => parseBlock(cursor, 'endset')),
  }
}

function parseFilterBlock(cursor: Cursor): Tag {
  const filters = [parseFilter(cursor), ...parseFilters(cursor)]
  return { kind: 'capture', filters, body: within(cursor, false, () => parseBlock(cursor, 'endfilter')) }
}

function parseFilters(cursor: Cursor): Application[] {
  const filters: Application[] = []
  while (cursor.skip('|')) filters.push(parseFilter(cursor))
  return filters
}

function parseWith(cursor: Cursor): Tag {
  const assignments: [Target, Expression][] = []
  while (!cursor.sees('%}')) {
    if (assignments.length > 0) cursor.expect(',')
    const target = parseTarget(cursor)
    cursor.expect('=')
    assignments.push([target, parseExpression(cursor)])
  }
  return { kind: 'with', assignments, body: parseBlock(cursor, 'endwith') }
}

function parseNamespaceTarget(cursor: Cursor): Target {
  const namespace = cursor.name()
  cursor.expect('.')
  return { namespace, attribute: cursor.name() }
}

function parseTarget(cursor: Cursor): Target {
  const targets: Target[] = []
  do {
    if (cursor.skip('(')) {
      targets.push(cursor.nested(() => parseTarget(cursor)))
      cursor.expect(')')
    } else targets.push(cursor.name())
  } while (cursor.skip(','))
  return targets.length === 1 ? targets[0]! : targets
}

function parseParameters(cursor: Cursor): Macro['parameters'] {
  cursor.expect('(')
  return cursor.listUntil(')', () => ({
    name: cursor.name(),
    fallback: cursor.skip('=') ? parseExpression(cursor) : undefined,
  }))
}

function parseMacro(cursor: Cursor): Tag {
  return { kind: 'macro', macro: parseMacroBody(cursor, cursor.name(), parseParameters(cursor), 'endmacro') }
}

function parseMacroBody(cursor: Cursor, name: string, parameters: Macro['parameters'], closer: string): Macro {
  const usesBefore = cursor.uses.length
  const body = within(cursor, false, () => parseBlock(cursor, closer))
  const reads = (variable: string) => cursor.uses.slice(usesBefore).some((use) => use.name === variable)
  return { name, parameters, body, takesVarargs: reads('varargs'), takesKwargs: reads('kwargs') }
}

function parseCall(cursor: Cursor): Tag {
  const parameters = cursor.sees('(') ? parseParameters(cursor) : []
  const call = parseExpression(cursor)
  if (call.kind !== 'call' && call.kind !== 'method') throw cursor.unexpected('the call of a macro')
  const target: Expression =
    call.kind === 'method'
      ? { kind: 'member', target: call.target, key: { kind: 'constant', value: call.name } }
      : call.target
  return { kind: 'call', target, args: call.args, caller: parseMacroBody(cursor, 'caller', parameters, 'endcall') }
}

function parseInclude(cursor: Cursor): Tag {
  const file = parseFileName(cursor)
  const optional = cursor.skip('ignore', 'missing')
  return { kind: 'include', file, optional, withContext: parseContext(cursor) ?? true }
}

function parseImport(cursor: Cursor): Tag {
  const file = parseFileName(cursor)
  cursor.expect('as')
  return { kind: 'import', file, into: cursor.name(), withContext: parseContext(cursor) ?? false }
}

function parseFromImport(cursor: Cursor): Tag {
  const file = parseFileName(cursor)
  const into: [string, string][] = []
  cursor.expect('import')
  do {
    const name = cursor.name()
    into.push([name, cursor.skip('as') ? cursor.name() : name])
  } while (cursor.skip(','))
  return { kind: 'import', file, into, withContext: parseContext(cursor) ?? false }
}

function parseFileName(cursor: Cursor): Expression {
  cursor.note('import', '')
  return parseExpression(cursor)
}

function parseContext(cursor: Cursor): boolean | undefined {
  if (cursor.skip('with', 'context')) return true
  return cursor.skip('without', 'context') ? false : undefined
}
