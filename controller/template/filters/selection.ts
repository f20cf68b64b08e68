import { memberAtPath } from '../access.ts'
import { binder, type Builtin, type Builtins, type Call } from '../call.ts'
import { failed } from '../limits.ts'
import { apply } from '../registry.ts'
import { Undefined, asString, itemsOf, truthy } from '../values.ts'

export const selectionFilters: Builtins = {
  map,
  select: selector(true, false),
  reject: selector(false, false),
  selectattr: selector(true, true),
  rejectattr: selector(false, true),
}

function map(call: Call): unknown[] {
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

function selector(keep: boolean, byAttribute: boolean): Builtin {
  return (call) => {
    const [source, ...rest] = call.args
    const path = byAttribute ? rest.shift() : null
    if (path === undefined) throw failed(`\`${call.name}\` needs the name of an attribute.`)
    const [test, ...args] = rest
    return itemsOrNone(source).filter((item) => {
      const value = memberAtPath(item, path)
      return (
        keep ===
        truthy(test === undefined ? value : apply('test', { ...call, name: asString(test), args: [value, ...args] }))
      )
    })
  }
}

function itemsOrNone(source: unknown): readonly unknown[] {
  return source === null || source === false ? [] : itemsOf(source)
}
