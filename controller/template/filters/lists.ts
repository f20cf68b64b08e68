import { memberAtPath } from '../values/access.ts'
import { takes, takesMany } from '../values/call.ts'
import { compare, equals, identityOf } from '../values/compare.ts'
import { checkItems, checkNesting, Mismatch } from '../values/limits.ts'
import { operate } from '../values/operators.ts'
import { reverse } from '../values/string-methods.ts'
import { join, toText } from '../values/text.ts'
import { asInteger, isList, itemsOf, truthy } from '../values/types.ts'
import { defined, Group, tuple, Undefined, type Builtin, type Builtins } from '../values/values.ts'

type Items = readonly unknown[]

export const listFilters: Builtins = {
  list: onItems('', (items) => [...items]),
  first: takes('value', (value) => itemAt(value, 0)),
  last: takes('value', (value) => itemAt(value, -1)),
  join: onItems('d? attribute?', (items, separator = '', path = null) =>
    join(
      items.map((item) => toText(memberAtPath(item, path))),
      toText(separator),
    ),
  ),
  reverse: takes('value', (value) => (typeof value === 'string' ? reverse(value) : itemsOf(value).toReversed())),
  sum: onItems('attribute? start?', (items, path = null, start = 0) =>
    items.reduce((total, item) => operate('+', total, memberAtPath(item, path)), start),
  ),
  min: extreme(1),
  max: extreme(-1),
  sort: onItems('reverse? case_sensitive? attribute?', (items, descending, caseSensitive, path = null) => {
    const paths = typeof path === 'string' ? path.split(',') : [path]
    return sortBy(items, (item) => paths.map((one) => sortKey(item, caseSensitive, one)), truthy(descending))
  }),
  groupby: onItems('attribute default? case_sensitive?', groupBy),
  flatten: onItems('levels? skip_nulls?', (items, levels = null, skipNulls = true) =>
    flatten(items, levels === null ? Infinity : asInteger(levels), truthy(skipNulls), 0),
  ),
  batch: onItems('linecount fill_with?', batch),
  slice: onItems('slices fill_with?', columns),

  unique: onItems('case_sensitive? attribute?', (items, caseSensitive, path = null) =>
    unique(items, (item) => sortKey(item, caseSensitive, path)),
  ),
  union: onItems('b', (items, other) => unique([...items, ...itemsOf(other)])),
  intersect: onItems('b', (items, other) => among(items, itemsOf(other), true)),
  difference: onItems('b', (items, other) => among(items, itemsOf(other), false)),
  symmetric_difference: onItems('b', (items, other) => [
    ...among(items, itemsOf(other), false),
    ...among(itemsOf(other), items, false),
  ]),

  product: takesMany('repeat?', (lists, times = 1) =>
    product(Array.from({ length: checkItems(asInteger(times)) }, () => lists.map(itemsOf)).flat()).map(tuple),
  ),
  combinations: onItems('r', (items, size) => choices(items, asInteger(size), false).map(tuple)),
  permutations: onItems('r?', (items, size) => choices(items, asInteger(size ?? items.length), true).map(tuple)),
  zip: takesMany('', (lists) => zip(lists.map(itemsOf), Math.min)),
  zip_longest: takesMany('fillvalue?', (lists, filler = null) => zip(lists.map(itemsOf), Math.max, filler)),
}

export function sortBy<T>(items: readonly T[], keyOf: (item: T) => unknown, descending = false): T[] {
  const keyed = items.map((item) => ({ item, key: keyOf(item) }))
  return keyed.sort((a, b) => (descending ? compare(b.key, a.key) : compare(a.key, b.key))).map(({ item }) => item)
}

export function sortKey(item: unknown, caseSensitive: unknown, path: unknown): unknown {
  const key = memberAtPath(item, path)
  return typeof key === 'string' && !truthy(caseSensitive) ? key.toLowerCase() : key
}

export function product(lists: Items[]): Items[] {
  checkItems(lists.reduce((count, list) => count * list.length, 1))
  return lists.reduce<Items[]>(
    (rows, list) => rows.flatMap((row) => itemsOf(list).map((item) => [...itemsOf(row), item])),
    [[]],
  )
}

export function among(items: Items, others: Items, isAmong: boolean): unknown[] {
  const known = new Set(others.map((item) => identityOf(item)))
  return unique(items).filter((item) => known.has(identityOf(item)) === isAmong)
}

function choices(items: Items, size: number, isOrdered: boolean): Items[] {
  if (size <= 0) return [[]]
  const rows = items.flatMap((item, index) => {
    const others = isOrdered ? items.toSpliced(index, 1) : items.slice(index + 1)
    return choices(itemsOf(others), size - 1, isOrdered).map((rest) => [item, ...rest])
  })
  checkItems(rows.length)
  return rows
}

function onItems(signature: string, run: (items: Items, ...args: unknown[]) => unknown): Builtin {
  return takes(`value ${signature}`, (value, ...args) => run(itemsOf(value), ...args))
}

function itemAt(value: unknown, index: number): unknown {
  const items = isList(value) ? value : itemsOf(value)
  return items.length > 0 ? items.at(index) : new Undefined('The list is empty, so it has no such item.')
}

function extreme(sign: number): Builtin {
  return onItems('case_sensitive? attribute?', (items, caseSensitive, path = null) => {
    const keyOf = (item: unknown) => sortKey(item, caseSensitive, path)
    return items.length === 0
      ? itemAt(items, 0)
      : items.reduce((best, item) => (sign * compare(keyOf(item), keyOf(best)) < 0 ? item : best))
  })
}

export function unique(items: Items, keyOf = (item: unknown) => item): unknown[] {
  const seen = new Set<string>()
  return items.filter((item) => seen.size < seen.add(identityOf(keyOf(item))).size)
}

function groupBy(items: Items, path: unknown, fallback: unknown = null, caseSensitive?: unknown): unknown[] {
  const labelOf = (item: unknown) => {
    const label = memberAtPath(item, path)
    return label instanceof Undefined && fallback !== null ? fallback : defined(label)
  }
  const keyOf = (item: unknown) => sortKey(labelOf(item), caseSensitive, null)
  const groups: unknown[][] = []
  for (const item of sortBy(items, (item) => [keyOf(item)])) {
    const last = groups.at(-1)
    if (last && equals(keyOf(last[0]), keyOf(item))) last.push(item)
    else groups.push([item])
  }
  return groups.map((group) => Group.from([labelOf(group[0]), group]))
}

function flatten(items: Items, levels: number, skipNulls: boolean, depth: number): unknown[] {
  checkNesting(depth)
  return items.flatMap((item) => {
    if (skipNulls && (defined(item) === null || item === 'None' || item === 'null')) return []
    return isList(item) && depth < levels ? flatten(itemsOf(item), levels, skipNulls, depth + 1) : [item]
  })
}

function batch(items: Items, size: unknown, filler: unknown = null): unknown[] {
  const length = positive(size)
  return Array.from({ length: Math.ceil(items.length / length) }, (_, index) => {
    const row = items.slice(index * length, (index + 1) * length)
    return filler === null ? row : [...row, ...Array.from({ length: length - row.length }, () => filler)]
  })
}

function columns(items: Items, count: unknown, filler: unknown = null): unknown[] {
  const length = positive(count)
  const longer = items.length % length
  const startOf = (index: number) => index * Math.floor(items.length / length) + Math.min(index, longer)
  return Array.from({ length }, (_, index) => [
    ...items.slice(startOf(index), startOf(index + 1)),
    ...(filler !== null && index >= longer ? [filler] : []),
  ])
}

function positive(count: unknown): number {
  if (asInteger(count) < 1) throw new Mismatch('a count of at least 1')
  return checkItems(asInteger(count))
}

export function zip(lists: Items[], choose: (...lengths: number[]) => number, filler?: unknown): Items[] {
  const length = choose(...lists.map((list) => list.length))
  return Array.from({ length }, (_, index) => tuple(lists.map((list) => (index < list.length ? list[index] : filler))))
}
