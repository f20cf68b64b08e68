import { toFlag } from '#protocol/argument-types.ts'
import { member } from '../values/access.ts'
import { takes } from '../values/call.ts'
import { failed, Mismatch } from '../values/limits.ts'
import { repr, toText } from '../values/text.ts'
import { isNumber, lengthOf, truthy, typeName } from '../values/types.ts'
import { defined, TemplateObject, Undefined, type Builtins } from '../values/values.ts'

const withDefault = takes('value default_value? boolean?', (value, fallback = '', ifFalse = false) =>
  value instanceof Undefined || (truthy(ifFalse) && !truthy(value)) ? fallback : value,
)
const length = takes('value', lengthOf)

export const generalFilters: Builtins = {
  default: withDefault,
  d: withDefault,
  length,
  count: length,
  bool: takes('value', (value) =>
    isNumber(value) ? Number(value) === 1 : typeof value === 'string' && /^(?:yes|on|true|1)$/i.test(value),
  ),
  mandatory: takes('value msg?', (value, message = null) => {
    if (!(value instanceof Undefined)) return value
    throw failed(
      message === null ? `A mandatory variable has no value: ${value.message}` : toText(message),
      value.hint(),
    )
  }),
  ternary: takes('value true_val false_val none_val?', (value, ifTrue, ifFalse, ifNone = null) => {
    if (value === null && ifNone !== null) return ifNone
    return truthy(value) ? ifTrue : ifFalse
  }),
  attr: takes('obj name', (value, name) =>
    value instanceof TemplateObject
      ? member(value, name)
      : new Undefined(`A ${typeName(value)} has no attribute \`${toText(name)}\`.`),
  ),
  string: takes('value', toText),
  pprint: takes('value', (value) => repr(value)),
  safe: takes('value', toText),
  type_debug: takes('value', (value) => (value instanceof Undefined ? 'UndefinedMarker' : typeName(value))),
}

/** A boolean as Ansible's options take it, or undefined. */
export function parseBoolean(value: unknown): boolean | undefined {
  return isNumber(value) ? toFlag(Number(value)) : typeof value === 'string' ? toFlag(value) : undefined
}

export function toBoolean(value: unknown): boolean {
  const answer = parseBoolean(defined(value))
  if (answer === undefined) throw new Mismatch(`true or false, but got ${repr(value)}`)
  return answer
}
