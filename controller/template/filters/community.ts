// The filters of community.general for lists and dicts.
import { createRequire } from 'node:module'
import type JmesPath from 'jmespath'
import { isCollection, mapValues, once } from '#lib/data.ts'
import { messageOf } from '#lib/errors.ts'
import { WholeFloat } from '../../files/float.ts'
import { pairsOf, toKey } from '../values/access.ts'
import { oneOf, takes, takesMany } from '../values/call.ts'
import { entriesOf, finish, valueAt } from '../values/lazy.ts'
import { failed } from '../values/limits.ts'
import { operate } from '../values/operators.ts'
import { picker } from '../values/random.ts'
import { toText } from '../values/text.ts'
import { asMapping, asString, isList, itemsOf, truthy } from '../values/types.ts'
import type { Builtin, Builtins } from '../values/values.ts'
import { combine, rekey, required } from './dicts.ts'
import { among, sortBy, unique } from './lists.ts'
import { regexFor } from './regex.ts'
import { looseKey } from './version.ts'

type Items = readonly unknown[]

const KEY_MATCHERS: Record<string, (key: string, target: string) => boolean> = {
  equal: (key, target) => key === target,
  starts_with: (key, target) => key.startsWith(target),
  ends_with: (key, target) => key.endsWith(target),
  regex: (key, target) => key.search(regexFor(target, false, false)) === 0,
}

const jmespath = once(() => createRequire(import.meta.url)('jmespath') as typeof JmesPath)

export const communityFilters: Builtins = {
  accumulate: takes('sequence', (items) => {
    let sum: unknown
    return itemsOf(items).map((item, index) => (sum = index === 0 ? item : operate('+', sum, item)))
  }),
  counter: takes('sequence', (items) => {
    const counts = new Map<string, number>()
    for (const key of itemsOf(items).map(toKey)) counts.set(key, (counts.get(key) ?? 0) + 1)
    return Object.fromEntries(counts)
  }),
  dict: takes('sequence', (pairs) => Object.fromEntries(pairsOf(pairs))),
  dict_kv: takes('value key', (value, key) => ({ [toKey(key)]: value })),
  groupby_as_dict: takes('sequence attribute', rekey),
  json_query: takes('data expr', jsonQuery),
  keep_keys: keySelector(true),
  remove_keys: keySelector(false),
  replace_keys: takes('data target matching_parameter?', (dicts, changes, how = 'equal') => {
    const matches = oneOf(KEY_MATCHERS, how, '`matching_parameter`')
    const renamed = (key: string) => {
      const change = itemsOf(changes).find((one) => matches(key, asString(required(one, 'before'))))
      return change ? asString(required(change, 'after')) : key
    }
    return itemsOf(dicts).map((dict) => Object.fromEntries(entriesOf(dict).map(([key, item]) => [renamed(key), item])))
  }),
  lists_union: onLists((a, b) => unique([...a, ...b])),
  lists_intersect: onLists((a, b) => among(a, b, true)),
  lists_difference: onLists((a, b) => among(a, b, false)),
  lists_symmetric_difference: onLists((a, b) => [...among(a, b, false), ...among(b, a, false)]),
  lists_mergeby: takesMany('recursive? list_merge?', (terms, recursive, listMerge) => {
    const [lists, key] = [listsIn(terms.slice(0, -1)), asString(terms.at(-1))]
    if (lists.length === 1) return lists[0]
    const merged = new Map<unknown, unknown>()
    for (const item of lists.flat()) {
      const name = valueAt(asMapping(item), key)
      if (name !== undefined) merged.set(name, combine([merged.get(name) ?? {}, item], recursive, listMerge))
    }
    return sortBy([...merged], ([name]) => name).map(([, item]) => item)
  }),
  random_mac: takes('value seed?', (start, seed) => {
    const prefix = asString(start).toLowerCase()
    if (!/^[\da-f]{2}(?::[\da-f]{2}){0,4}$/.test(prefix)) throw failed(`\`${prefix}\` does not start a MAC address.`)
    const rest = (2 ** 36 + picker(seed)(2 ** 40 - 2 ** 36)).toString(16).replace(/../g, ':$&')
    return (prefix + rest).slice(0, 17)
  }),
  version_sort: takes('value reverse?', (items, descending) =>
    sortBy(itemsOf(items), (item) => looseKey(toText(item)), truthy(descending)),
  ),
}

function jsonQuery(data: unknown, query: unknown): unknown {
  // The package would take a float such as 2.0 for an object.
  const plain = (value: unknown): unknown => {
    if (!isCollection(value)) return value instanceof WholeFloat ? value.value : value
    return isList(value) ? value.map(plain) : Object.setPrototypeOf(mapValues(value, plain), null)
  }
  const [source, expression] = [plain(finish(data)), asString(query)]
  try {
    return finish(jmespath().search(source, expression) ?? null)
  } catch (error) {
    throw failed(`\`json_query\` failed: ${messageOf(error)}`, 'See https://jmespath.org for the syntax.')
  }
}

function keySelector(keep: boolean): Builtin {
  return takes('data target matching_parameter?', (dicts, target, how = 'equal') => {
    const matches = oneOf(KEY_MATCHERS, how, '`matching_parameter`')
    const targets = [target].flat().map(asString)
    if (!truthy(target)) throw failed('The `target` names no key.')
    const stays = ([key]: [string, unknown]) => targets.some((one) => matches(key, one)) === keep
    return itemsOf(dicts).map((dict) => Object.fromEntries(entriesOf(dict).filter(stays)))
  })
}

function onLists(join: (a: Items, b: Items) => Items): Builtin {
  return takesMany('flatten?', (terms, flatten) => {
    const [first = [], ...others] = truthy(flatten) ? listsIn(terms) : terms.map(itemsOf)
    return others.reduce(join, first)
  })
}

/** Each term is a list, or a list of lists. */
function listsIn(terms: Items): Items[] {
  return terms.map(itemsOf).flatMap((items) => (items.every(isList) ? items : [items]))
}
