// Attributes, items and slices of a value.
import { isDict, type Dict } from '#lib/data.ts'
import { entriesOf, valueAt } from './lazy.ts'
import { failed, Mismatch } from './limits.ts'
import { toText } from './text.ts'
import { asInteger, isList, isMapping, isNumber, itemsOf, keysOf, typeName, wrongType } from './types.ts'
import { defined, Group, missing, TemplateObject, Tuple, tuple, Undefined } from './values.ts'

/** `a.b` and `a[b]`. Only a value's own data can be read, never a property that JavaScript gave it. */
export function member(target: unknown, key: unknown): unknown {
  if (target instanceof Undefined) return target
  if (key instanceof Undefined) return key
  const found = findMember(target, key)
  if (found !== undefined) return found
  const name = toText(key)
  if (isMapping(target)) return missing(`The dict has no key \`${name}\`.`, name, () => keysOf(target))
  return new Undefined(
    `A value of type ${typeName(target)} has no ${isNumber(key) ? 'item' : 'attribute'} \`${name}\`.`,
  )
}

function findMember(target: unknown, key: unknown): unknown {
  if (isMapping(target)) return isKey(key) ? valueAt(target, toKey(key)) : undefined
  if (target instanceof TemplateObject) return typeof key === 'string' ? target.attribute(key) : undefined
  if (target instanceof Group && (key === 'grouper' || key === 'list')) return target[key === 'list' ? 1 : 0]
  if (!Number.isInteger(key) && typeof key !== 'boolean') return undefined
  if (isList(target)) return target.at(Number(key))
  return typeof target === 'string' ? itemsOf(target).at(Number(key)) : undefined
}

/** Follows the `attribute` argument of a filter, such as `spec.ports.0`. */
export function memberAtPath(target: unknown, path: unknown): unknown {
  if (typeof path !== 'string') return path === null ? target : member(target, path)
  return path.split('.').reduce((value, part) => member(value, /^\d+$/.test(part) ? Number(part) : part), target)
}

/** The entries of a dict, or of a list of pairs. */
export function pairsOf(value: unknown): [string, unknown][] {
  if (isMapping(value)) return entriesOf(value)
  return itemsOf(value).map((item) => {
    const pair = itemsOf(item)
    if (pair.length !== 2) throw new Mismatch(`a key and a value, but got ${pair.length} items`)
    return [toKey(pair[0]), pair[1]]
  })
}

function isKey(key: unknown): boolean {
  return typeof key === 'string' || key === null || isNumber(key)
}

export function toKey(key: unknown): string {
  if (!isKey(key)) throw wrongType('a string or a number as a key', key)
  return String(key)
}

export function asChangeableDict(value: unknown): Dict {
  if (!isDict(value)) throw failed('This dict cannot be changed.', 'Make a new one with the `combine` filter.')
  return value
}

export function slice(target: unknown, [start = null, stop = null, step = null]: unknown[]): unknown {
  if (target instanceof Undefined) return target
  if (!isList(target) && typeof target !== 'string') throw wrongType('a list or a string to slice', target)
  const items = isList(target) ? target : itemsOf(target)
  const stride = step === null ? 1 : asInteger(step)
  if (stride === 0) throw failed('The step of a slice cannot be zero.')
  const [lowest, highest] = stride > 0 ? [0, items.length] : [-1, items.length - 1]
  const position = (bound: unknown, fallback: number) => {
    if (defined(bound) === null) return fallback
    const index = asInteger(bound)
    return Math.min(Math.max(index < 0 ? index + items.length : index, lowest), highest)
  }
  const end = position(stop, stride > 0 ? highest : lowest)
  const picked: unknown[] = []
  for (let at = position(start, stride > 0 ? lowest : highest); (end - at) * stride > 0; at += stride)
    picked.push(items[at])
  if (typeof target === 'string') return itemsOf(picked).join('')
  return target instanceof Tuple ? tuple(picked) : itemsOf(picked)
}
