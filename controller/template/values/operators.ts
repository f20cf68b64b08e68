import { float } from '../../files/float.ts'
import { compare, contains, equals } from './compare.ts'
import { percentFormat } from './format.ts'
import { checkCharacters, checkItems, checkSize, failed } from './limits.ts'
import { repeat, toText } from './text.ts'
import { addTimes } from './time.ts'
import { asInteger, isFloat, isList, isNumber, typeName } from './types.ts'
import { defined, Time, Tuple, tuple } from './values.ts'

export const COMPARISONS = {
  '==': (left, right) => equals(left, right),
  '!=': (left, right) => !equals(left, right),
  '<': (left, right) => compare(left, right) < 0,
  '<=': (left, right) => compare(left, right) <= 0,
  '>': (left, right) => compare(left, right) > 0,
  '>=': (left, right) => compare(left, right) >= 0,
  in: (left, right) => contains(right, left),
  'not in': (left, right) => !contains(right, left),
} satisfies Record<string, (left: unknown, right: unknown) => boolean>

export type Comparison = keyof typeof COMPARISONS

const ARITHMETIC = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / divisor(right),
  '//': (left, right) => Math.round((left - modulo(left, right)) / right),
  '%': modulo,
  '**': (left, right) => (right < 0 ? divisor(left) : left) ** right,
} satisfies Record<string, (left: number, right: number) => number>

export type Operator = keyof typeof ARITHMETIC | '~'

export function operate(operator: Operator, left: unknown, right: unknown): unknown {
  if (operator === '~') return checkSize(toText(left) + toText(right))
  if (isNumber(left) && isNumber(right)) {
    const result = ARITHMETIC[operator](Number(left), Number(right))
    const isInexact = operator === '/' || (operator === '**' && Number(right) < 0) || isFloat(left) || isFloat(right)
    return isInexact ? float(result) : exactInteger(result)
  }
  if (operator === '+' && typeof left === 'string' && typeof right === 'string') {
    checkCharacters(left.length + right.length)
    return left + right
  }
  if (operator === '+' && isList(left) && isList(right) && left instanceof Tuple === right instanceof Tuple) {
    checkItems(left.length + right.length)
    return left instanceof Tuple ? tuple([...left, ...right]) : [...left, ...right]
  }
  if (left instanceof Time && right instanceof Time && (operator === '+' || operator === '-')) {
    const result = addTimes(left, right, operator === '+' ? 1 : -1)
    if (result) return result
  }
  if (operator === '%' && typeof left === 'string') return percentFormat(left, defined(right))
  if (operator === '*') {
    const [sequence, times] = isNumber(left) ? [right, left] : [left, right]
    if (typeof sequence === 'string') return repeat(sequence, asInteger(times))
    if (isList(sequence))
      return Array.from(
        { length: checkItems(sequence.length * asInteger(times)) },
        (_, index) => sequence[index % sequence.length],
      )
  }
  throw failed(
    `\`${operator}\` does not work on values of type ${typeName(defined(left))} and ${typeName(defined(right))}.`,
    'Convert one of them with `| int` or `| list`, or join text with `~`.',
  )
}

/** Python's integers have no limit. Ours do, and say so rather than lose digits. */
export function exactInteger(value: number): number {
  if (!Number.isSafeInteger(value)) throw failed('An integer is beyond ±2^53, and would lose digits.', 'Use `| float`.')
  return value + 0
}

function modulo(left: number, right: number): number {
  const rest = left % divisor(right)
  return rest !== 0 && rest < 0 !== right < 0 ? rest + right : rest
}

function divisor(value: number): number {
  if (value === 0) throw failed('Division by zero.')
  return value
}
