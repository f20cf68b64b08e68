// The methods of lists and dicts.
import { didYouMean } from '#lib/suggest.ts'
import { asChangeableDict, pairsOf, toKey } from './access.ts'
import { takes } from './call.ts'
import { compare, equals } from './compare.ts'
import { entriesOf, setKey, valueAt } from './lazy.ts'
import { checkItems, failed } from './limits.ts'
import { stringMethods } from './string-methods.ts'
import { asInteger, asMapping, isList, isMapping, itemsOf, keysOf, truthy, typeName } from './types.ts'
import { TemplateObject, Tuple, tuple, Undefined, type Builtin, type Builtins } from './values.ts'

const CHANGING = /^(?:__setitem__|append|clear|extend|insert|pop|popitem|remove|reverse|setdefault|sort|update)$/
const ONLY_IN_PYTHON =
  /^(?:__\w+__|as_integer_ratio|bit_count|bit_length|conjugate|encode|format_map|hex|is_integer|isprintable|maketrans|to_bytes|translate)$/

const listMethods: Builtins = {
  append: changesList('item', (list, item) => list.push(item)),
  clear: changesList('', (list) => list.splice(0)),
  copy: takes('self', (list) => [...itemsOf(list)]),
  count: takes('self item', (list, item) => itemsOf(list).filter((other) => equals(other, item)).length),
  extend: changesList('items', (list, items) => {
    const added = [...itemsOf(items)]
    checkItems(list.length + added.length)
    for (const item of added) list.push(item)
  }),
  index: takes('self item', indexOf),
  insert: changesList('index item', (list, index, item) => list.splice(asInteger(index), 0, item)),
  pop: takes('self index?', (list, index = -1) => {
    if (asChangeableList(list).at(asInteger(index)) === undefined)
      throw failed('The list has no item to pop at that index.')
    return asChangeableList(list).splice(asInteger(index), 1)[0]
  }),
  remove: changesList('item', (list, item) => list.splice(indexOf(list, item), 1)),
  reverse: changesList('', (list) => list.reverse()),
  sort: changesList('reverse?', (list, reverse = false) =>
    list.sort((a, b) => (truthy(reverse) ? compare(b, a) : compare(a, b))),
  ),
}

const dictMethods: Builtins = {
  __setitem__: takes('self key value', (dict, key, value) => {
    setKey(asChangeableDict(dict), toKey(key), value)
    return null
  }),
  clear: takes('self', (dict) => {
    for (const key of keysOf(asMapping(dict))) delete asChangeableDict(dict)[key]
    return null
  }),
  copy: takes('self', (dict) => Object.fromEntries(entriesOf(dict))),
  fromkeys: takes('self keys value?', (_, keys, value = null) =>
    Object.fromEntries(itemsOf(keys).map((key) => [toKey(key), value])),
  ),
  get: takes('self key default?', (dict, key, fallback = null) => {
    const value = valueAt(asMapping(dict), toKey(key))
    return value === undefined ? fallback : value
  }),
  items: takes('self', (dict) => entriesOf(dict).map(tuple)),
  keys: takes('self', (dict) => [...keysOf(asMapping(dict))]),
  pop: takes('self key default?', (dict, key, fallback) => {
    const value = valueAt(asChangeableDict(dict), toKey(key))
    if (value === undefined && fallback === undefined) throw failed(`The dict has no key \`${toKey(key)}\` to pop.`)
    delete asChangeableDict(dict)[toKey(key)]
    return value === undefined ? fallback : value
  }),
  popitem: takes('self', (dict) => {
    const last = entriesOf(dict).at(-1)
    if (!last) throw failed('The dict has no item to pop.')
    delete asChangeableDict(dict)[last[0]]
    return tuple(last)
  }),
  setdefault: takes('self key default?', (dict, key, fallback = null) => {
    if (valueAt(asMapping(dict), toKey(key)) === undefined) setKey(asChangeableDict(dict), toKey(key), fallback)
    return valueAt(asMapping(dict), toKey(key))
  }),
  update: ({ args: [dict, ...others], named }) => {
    for (const [key, value] of [...others.flatMap(pairsOf), ...named]) setKey(asChangeableDict(dict), key, value)
    return null
  },
  values: takes('self', (dict) => entriesOf(dict).map(([, value]) => value)),
}

export function changesItsTarget(method: string): boolean {
  return CHANGING.test(method)
}

/** Nothing when the value may hold a macro of that name instead. As in Jinja, a method that Python lacks is undefined. */
export function methodOf(target: unknown, name: string): Builtin | Undefined | undefined {
  if (target instanceof TemplateObject) return undefined
  const methods = methodsOf(target)
  if (Object.hasOwn(methods, name)) return methods[name]
  if (isMapping(target) && valueAt(target, name) !== undefined) return undefined
  if (ONLY_IN_PYTHON.test(name))
    throw failed(`The method \`${name}\` is not supported.`, 'docs/templates.md lists the methods.')
  return new Undefined(`A ${typeName(target)} has no method \`${name}\`.`, () => didYouMean(name, Object.keys(methods)))
}

function methodsOf(target: unknown): Builtins {
  if (typeof target === 'string') return stringMethods
  if (isList(target)) return listMethods
  return isMapping(target) ? dictMethods : {}
}

function indexOf(list: unknown, item: unknown): number {
  const index = itemsOf(list).findIndex((other) => equals(other, item))
  if (index < 0) throw failed('The item is not in the list.')
  return index
}

function changesList(signature: string, change: (list: unknown[], ...args: unknown[]) => unknown): Builtin {
  return takes(`self ${signature}`, (list, ...args) => {
    change(asChangeableList(list), ...args)
    return null
  })
}

function asChangeableList(value: unknown): unknown[] {
  if (!isList(value) || value instanceof Tuple) throw failed('A tuple cannot be changed.', 'Convert it with `| list`.')
  return value
}
