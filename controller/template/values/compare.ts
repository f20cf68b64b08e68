import { entriesOf, valueAt } from './lazy.ts'
import { checkNesting, failed, spend } from './limits.ts'
import { repr } from './text.ts'
import { asString, isList, isMapping, isNumber, itemsOf, keysOf, typeName } from './types.ts'
import { defined, Time, Tuple } from './values.ts'

export function equals(left: unknown, right: unknown, depth = 0): boolean {
  if (defined(left) === defined(right)) return true
  if (isNumber(left) && isNumber(right)) return Number(left) === Number(right)
  if (typeof left !== 'object' || typeof right !== 'object') return false
  if (left instanceof Time) return left.isLike(right) && left.milliseconds === right.milliseconds
  checkNesting(depth)
  if (isList(left) && isList(right)) {
    if (left.length !== right.length || left instanceof Tuple !== right instanceof Tuple) return false
    return itemsOf(left).every((item, index) => equals(item, right[index], depth + 1))
  }
  if (!isMapping(left) || !isMapping(right) || keysOf(left).length !== keysOf(right).length) return false
  return entriesOf(left).every(([key, item]) => equals(item, valueAt(right, key), depth + 1))
}

/** Negative, zero or positive. Values of different types have no order. */
export function compare(left: unknown, right: unknown): number {
  if (isNumber(left) && isNumber(right)) return Number(left) === Number(right) ? 0 : Number(left) - Number(right)
  if (typeof left === 'string' && typeof right === 'string') return left < right ? -1 : Number(left > right)
  if (left instanceof Time && left.isLike(right)) return left.milliseconds - right.milliseconds
  if (isList(left) && isList(right)) {
    const at = left.findIndex((item, index) => index < right.length && !equals(item, right[index]))
    return at < 0 ? left.length - right.length : compare(left[at], right[at])
  }
  throw failed(
    `Values of type ${typeName(defined(left))} and ${typeName(defined(right))} cannot be compared.`,
    'Convert one of them, with `| int` for example.',
  )
}

export function contains(container: unknown, item: unknown): boolean {
  defined(item)
  if (typeof container === 'string') return container.includes(asString(item))
  if (isMapping(container))
    return (typeof item === 'string' || isNumber(item)) && valueAt(container, String(item)) !== undefined
  if (typeof item === 'string' && isList(container) && container.includes(item)) return true
  return itemsOf(container).some((other) => equals(other, item))
}

/** The same text for values that are equal, so that sets of them need no pairwise comparison. */
export function identityOf(value: unknown, depth = 0): string {
  if (typeof value === 'string') return `${value.length}'${value}`
  if (isNumber(value)) return String(Number(value))
  checkNesting(depth)
  spend(1)
  if (isList(value)) return `[${value.map((item) => identityOf(item, depth + 1)).join()}]`
  if (!isMapping(value)) return repr(value)
  const pairs = entriesOf(value).map((pair) => identityOf(pair, depth + 1))
  return `{${pairs.sort().join()}}`
}
