import { takes, type Builtins } from '../call.ts'
import { failed } from '../limits.ts'
import { repr, toText } from '../text.ts'
import { Undefined, defined, isNumber, lengthOf, truthy, typeName } from '../values.ts'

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
  string: takes('value', toText),
  safe: takes('value', toText),
  type_debug: takes('value', typeName),
}

/** A boolean as Ansible's options take it, or undefined. */
export function parseBoolean(value: unknown): boolean | undefined {
  const word = isNumber(value) ? String(Number(value)) : typeof value === 'string' ? value.trim() : ''
  if (/^(?:y|yes|on|1|true|t)$/i.test(word)) return true
  return /^(?:n|no|off|0|false|f)$/i.test(word) ? false : undefined
}

export function toBoolean(value: unknown): boolean {
  const answer = parseBoolean(defined(value))
  if (answer === undefined) throw failed(`Expected true or false, but got ${repr(value)}.`)
  return answer
}
