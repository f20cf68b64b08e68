// The filters that apply another filter or a test to each item.
import { memberAtPath } from '../values/access.ts'
import { binder } from '../values/call.ts'
import { failed } from '../values/limits.ts'
import { asString, itemsOf, truthy } from '../values/types.ts'
import { Undefined, type Builtin, type Builtins, type Call } from '../values/values.ts'

type Apply = (kind: 'filter' | 'test', call: Call) => unknown

export const selectionFilters = (apply: Apply): Builtins => ({
  map: (call) => map(apply, call),
  select: selector(apply, true, false),
  reject: selector(apply, false, false),
  selectattr: selector(apply, true, true),
  rejectattr: selector(apply, false, true),
})

function map(apply: Apply, call: Call): unknown[] {
  const [source, filter, ...args] = call.args
  if (filter !== undefined)
    return itemsOrNone(source).map((item) =>
      apply('filter', { ...call, name: asString(filter), args: [item, ...args] }),
    )
  const [, path, fallback = null] = binder('value attribute default?')(call)
  return itemsOrNone(source).map((item) => {
    const value = memberAtPath(item, path)
    return value instanceof Undefined && fallback !== null ? fallback : value
  })
}

function selector(apply: Apply, keep: boolean, byAttribute: boolean): Builtin {
  return (call) => {
    const [source, ...rest] = call.args
    const path = byAttribute ? rest.shift() : null
    if (path === undefined) throw failed(`\`${call.name}\` needs the name of an attribute.`)
    const [test, ...args] = rest
    return itemsOrNone(source).filter((item) => {
      const value = memberAtPath(item, path)
      if (test === undefined) return truthy(value) === keep
      return truthy(apply('test', { ...call, name: asString(test), args: [value, ...args] })) === keep
    })
  }
}

function itemsOrNone(source: unknown): readonly unknown[] {
  return source === null || source === false ? [] : itemsOf(source)
}
