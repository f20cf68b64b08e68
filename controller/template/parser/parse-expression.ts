import { float } from '../../files/float.ts'
import { isTemplate } from '../values/lazy.ts'
import type { Comparison, Operator } from '../values/operators.ts'
import type { Cursor } from './cursor.ts'
import { syntaxError, type Application, type Argument, type Expression, type Use } from './syntax.ts'

/** From the loosest to the tightest. All of them bind to the left, `**` too. */
const PRECEDENCE: Operator[][] = [['+', '-'], ['~'], ['*', '/', '//', '%'], ['**']]
const COMPARISONS: Comparison[] = ['==', '!=', '<', '<=', '>', '>=', 'in', 'not in']
const CONSTANTS = new Map(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
)
const NONE: Expression = { kind: 'constant', value: null }

/** Which argument of these is itself the name of a filter, a test or a lookup. */
const NAMING_FILTERS = new Map<string, [Use['kind'], number]>([
  ['map', ['filter', 0]],
  ['select', ['test', 0]],
  ['reject', ['test', 0]],
  ['selectattr', ['test', 1]],
  ['rejectattr', ['test', 1]],
])

/** An expression, or several with commas between them. */
export function parseTuple(cursor: Cursor, parseItem = parseExpression): Expression {
  const first = parseItem(cursor)
  if (!cursor.sees(',')) return first
  const items = [first]
  while (cursor.skip(',') && ![')', '}}', '%}'].some((end) => cursor.sees(end))) items.push(parseItem(cursor))
  return { kind: 'tuple', items }
}

export function parseExpression(cursor: Cursor): Expression {
  return cursor.nested(() => {
    let value = parseOr(cursor)
    while (cursor.skip('if')) {
      const condition = parseOr(cursor)
      const otherwise = cursor.skip('else') ? parseExpression(cursor) : undefined
      value = { kind: 'conditional', value, condition, otherwise }
    }
    return value
  })
}

export function parseOr(cursor: Cursor): Expression {
  let left = parseAnd(cursor)
  while (cursor.skip('or')) left = { kind: 'or', left, right: parseAnd(cursor) }
  return left
}

function parseAnd(cursor: Cursor): Expression {
  let left = parseNot(cursor)
  while (cursor.skip('and')) left = { kind: 'and', left, right: parseNot(cursor) }
  return left
}

function parseNot(cursor: Cursor): Expression {
  if (cursor.skip('not')) return { kind: 'not', operand: cursor.nested(() => parseNot(cursor)) }
  const first = parseBinary(cursor, 0)
  const rest: [Comparison, Expression][] = []
  for (let operator; (operator = COMPARISONS.find((words) => cursor.skip(...words.split(' '))));) {
    rest.push([operator, parseBinary(cursor, 0)])
  }
  return rest.length > 0 ? { kind: 'compare', first, rest } : first
}

function parseBinary(cursor: Cursor, level: number): Expression {
  const operators = PRECEDENCE[level]
  if (!operators) return parseFiltersAndTests(cursor, parseUnary(cursor))
  let left = parseBinary(cursor, level + 1)
  for (let operator; (operator = operators.find((symbol) => cursor.skip(symbol)));) {
    left = { kind: 'binary', operator, left, right: parseBinary(cursor, level + 1) }
  }
  return left
}

function parseUnary(cursor: Cursor): Expression {
  const kind = cursor.skip('-') ? 'negate' : cursor.skip('+') ? 'plus' : undefined
  return kind ? { kind, operand: cursor.nested(() => parseUnary(cursor)) } : parsePostfix(cursor, parsePrimary(cursor))
}

function parseFiltersAndTests(cursor: Cursor, target: Expression): Expression {
  for (;;) {
    if (cursor.skip('|')) target = { kind: 'filter', target, ...parseFilter(cursor) }
    else if (cursor.skip('is', 'not')) target = { kind: 'not', operand: parseTest(cursor, target) }
    else if (cursor.skip('is')) target = parseTest(cursor, target)
    else return target
  }
}

export function parseFilter(cursor: Cursor): Application {
  const name = parseDottedName(cursor, 'filter')
  const args = cursor.skip('(') ? parseArguments(cursor) : []
  const naming = NAMING_FILTERS.get(name)
  if (naming) noteNamed(cursor, naming[0], args[naming[1]])
  return { name, args }
}

function parseTest(cursor: Cursor, target: Expression): Expression {
  const name = parseDottedName(cursor, 'test')
  if (cursor.skip('(')) return { kind: 'test', target, name, args: parseArguments(cursor) }
  const startsValue = ['name', 'string', 'number'].includes(cursor.peek().type) || cursor.sees('[') || cursor.sees('{')
  const hasArgument = startsValue && !['else', 'or', 'and', 'if', 'is'].some((word) => cursor.sees(word))
  const args = hasArgument ? [{ value: parsePostfix(cursor, parsePrimary(cursor)) }] : []
  return { kind: 'test', target, name, args }
}

function parseDottedName(cursor: Cursor, kind: Use['kind']): string {
  let name = cursor.name()
  while (cursor.skip('.')) name += `.${cursor.name()}`
  cursor.note(kind, name)
  return name
}

function noteNamed(cursor: Cursor, kind: Use['kind'], argument: Argument | undefined): void {
  if (argument && !argument.name && argument.value.kind === 'constant') cursor.note(kind, String(argument.value.value))
}

function parsePostfix(cursor: Cursor, target: Expression): Expression {
  for (;;) {
    if (cursor.skip('.')) target = parseAttribute(cursor, target)
    else if (cursor.skip('[')) target = parseSubscript(cursor, target)
    else if (cursor.skip('(')) {
      const args = parseArguments(cursor)
      if (target.kind === 'variable' && ['lookup', 'query', 'q'].includes(target.name)) {
        noteNamed(cursor, 'lookup', args[0])
        for (const { name, value } of args) if (!name) markTerms(value)
      }
      target = { kind: 'call', target, args }
    } else return target
  }
}

function markTerms(node: Expression): void {
  if (node.kind === 'embedded') node.isTerm = true
  else if (node.kind === 'list') node.items.forEach(markTerms)
  else if (node.kind === 'dict') for (const [, value] of node.entries) markTerms(value)
}

function parseAttribute(cursor: Cursor, target: Expression): Expression {
  if (cursor.peek().type === 'number') return { kind: 'member', target, key: parseNumber(cursor) }
  const name = cursor.name()
  if (!cursor.skip('(')) return { kind: 'member', target, key: { kind: 'constant', value: name } }
  cursor.note('method', name)
  return { kind: 'method', target, name, args: parseArguments(cursor) }
}

function parseSubscript(cursor: Cursor, target: Expression): Expression {
  const bounds = [cursor.sees(':') ? NONE : parseExpression(cursor)]
  while (bounds.length < 3 && cursor.skip(':'))
    bounds.push(cursor.sees(':') || cursor.sees(']') ? NONE : parseExpression(cursor))
  cursor.expect(']')
  return bounds.length === 1 ? { kind: 'member', target, key: bounds[0]! } : { kind: 'slice', target, bounds }
}

function parseArguments(cursor: Cursor): Argument[] {
  let afterKeyword = false
  return cursor.listUntil(')', () => {
    let name = ['*', '**'].find((stars) => cursor.skip(stars))
    if (!name && cursor.sees('=', 1)) {
      name = cursor.name()
      cursor.expect('=')
      afterKeyword = true
    }
    if (!name && afterKeyword) throw cursor.unexpected('another argument with a name')
    return { name, value: parseExpression(cursor) }
  })
}

function parsePrimary(cursor: Cursor): Expression {
  const { type } = cursor.peek()
  if (type === 'number') return parseNumber(cursor)
  if (type === 'name') {
    const name = cursor.name()
    if (CONSTANTS.has(name)) return { kind: 'constant', value: CONSTANTS.get(name) }
    cursor.note('variable', name)
    return { kind: 'variable', name }
  }
  if (type === 'string') {
    let value = ''
    while (cursor.peek().type === 'string') value += cursor.next().text
    return isTemplate(value) ? { kind: 'embedded', source: value, isTerm: false } : { kind: 'constant', value }
  }
  if (cursor.skip('[')) return { kind: 'list', items: cursor.listUntil(']', () => parseExpression(cursor)) }
  if (cursor.sees('{') && cursor.sees('{', 1)) {
    const hint = 'Write the variable without braces.'
    throw syntaxError('`{{` cannot be used inside an expression.', cursor.peek().line, hint)
  }
  if (cursor.skip('{')) return { kind: 'dict', entries: cursor.listUntil('}', () => parseEntry(cursor)) }
  if (cursor.skip('(', ')')) return { kind: 'tuple', items: [] }
  if (!cursor.skip('(')) throw cursor.unexpected('a value')
  const inner = parseTuple(cursor)
  cursor.expect(')')
  return inner
}

function parseEntry(cursor: Cursor): [Expression, Expression] {
  const key = parseExpression(cursor)
  cursor.expect(':')
  return [key, parseExpression(cursor)]
}

function parseNumber(cursor: Cursor): Expression {
  const { text, line } = cursor.next()
  const value = Number(text.replaceAll('_', ''))
  if (/^[\d_]+[.e]/i.test(text)) return { kind: 'constant', value: float(value) }
  if (!Number.isSafeInteger(value)) throw syntaxError(`\`${text}\` is not an integer within ±2^53.`, line)
  return { kind: 'constant', value }
}
