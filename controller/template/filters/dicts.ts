import { member, memberAtPath, toKey } from '../values/access.ts'
import { oneOf, takes, takesMany } from '../values/call.ts'
import { contains, equals } from '../values/compare.ts'
import { entriesOf, valueAt } from '../values/lazy.ts'
import { checkNesting, failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { asMapping, isList, isMapping, itemsOf, truthy, wrongType } from '../values/types.ts'
import { defined, tuple, Undefined, type Builtins } from '../values/values.ts'
import { sortBy, sortKey } from './lists.ts'

type ListMerge = (low: unknown[], high: unknown[]) => unknown[]

const LIST_MERGES: Record<string, ListMerge> = {
  replace: (_, high) => high,
  keep: (low) => low,
  append: (low, high) => [...low, ...high],
  prepend: (low, high) => [...high, ...low],
  append_rp: (low, high) => [...low.filter((item) => !contains(high, item)), ...high],
  prepend_rp: (low, high) => [...high, ...low.filter((item) => !contains(high, item))],
}

export const dictFilters: Builtins = {
  combine: takesMany('recursive? list_merge?', combine),
  dict2items: takes('mydict key_name? value_name?', (dict, keyName = 'key', valueName = 'value') =>
    entriesOf(dict).map(([key, value]) => ({ [toKey(keyName)]: key, [toKey(valueName)]: value })),
  ),
  items2dict: takes('mylist key_name? value_name?', (items, keyName = 'key', valueName = 'value') =>
    Object.fromEntries(asList(items).map((item) => [toKey(required(item, keyName)), required(item, valueName)])),
  ),
  items: takes('value', (dict) => entriesOf(dict).map(tuple)),
  dictsort: takes('value case_sensitive? by? reverse?', (dict, caseSensitive, by = 'key', descending) => {
    const position = oneOf({ key: 0, value: 1 }, by, '`by` of `dictsort`')
    return sortBy(entriesOf(dict), (entry) => sortKey(entry, caseSensitive, position), truthy(descending)).map(tuple)
  }),
  extract: takes('item container morekeys?', (key, container, more = null) =>
    [key, ...(more === null ? [] : [more].flat())].reduce(member, container),
  ),
  rekey_on_member: takes('data key duplicates?', rekey),
  subelements: takes('obj subelements skip_missing?', (source, path, skipMissing) =>
    valuesOf(source).flatMap((item) => {
      const children = isList(path) ? path.reduce(member, item) : memberAtPath(item, path)
      if (!(children instanceof Undefined)) return asList(children).map((child) => tuple([item, child]))
      if (truthy(skipMissing)) return []
      throw failed(`An item has no \`${toText(path)}\`.`, 'Pass `skip_missing=true` if that is fine.')
    }),
  ),
}

export function combine(terms: readonly unknown[], recursive: unknown, listMerge: unknown = 'replace'): unknown {
  const mergeLists = oneOf(LIST_MERGES, listMerge, '`list_merge`')
  const dicts = terms.flat().filter((term) => term !== null)
  return dicts.reduce<unknown>((low, high) => merge(low, high, truthy(recursive), mergeLists, 0), {})
}

function merge(low: unknown, high: unknown, recursive: boolean, mergeLists: ListMerge, depth: number): unknown {
  checkNesting(depth)
  // Ansible leaves equal dicts alone, so their lists are not doubled.
  if (mergeLists !== LIST_MERGES.replace && equals(asMapping(low), high)) return high
  const merged = new Map(entriesOf(low))
  for (const [key, value] of entriesOf(high)) {
    const old = merged.get(key)
    if (recursive && isMapping(old) && isMapping(value)) merged.set(key, merge(old, value, true, mergeLists, depth + 1))
    else merged.set(key, isList(old) && isList(value) ? mergeLists(old, value) : value)
  }
  return Object.fromEntries(merged)
}

export function rekey(source: unknown, key: unknown, duplicates: unknown = 'error'): unknown {
  const mayOverwrite = oneOf({ error: false, overwrite: true }, duplicates, '`duplicates`')
  const result = new Map<string, unknown>()
  for (const item of valuesOf(source)) {
    const name = toKey(required(item, key))
    if (result.has(name) && !mayOverwrite) throw failed(`The key \`${name}\` is not unique.`)
    result.set(name, item)
  }
  return Object.fromEntries(result)
}

export function required(item: unknown, key: unknown): unknown {
  const value = valueAt(asMapping(item), toKey(key))
  if (value === undefined) throw failed(`An item has no key \`${toKey(key)}\`.`)
  return value
}

function valuesOf(source: unknown): readonly unknown[] {
  return isMapping(source) ? entriesOf(source).map(([, value]) => defined(value)) : asList(source)
}

function asList(value: unknown): readonly unknown[] {
  if (!isList(value)) throw wrongType('a list', value)
  return itemsOf(value)
}
