// Jinja's and Ansible's tests, as in `x is defined`.
import { parseBoolean } from '../filters/general.ts'
import { regexFor } from '../filters/regex.ts'
import { oneOf, takes } from '../values/call.ts'
import { contains, equals } from '../values/compare.ts'
import { valueAt } from '../values/lazy.ts'
import { COMPARISONS, operate, type Comparison } from '../values/operators.ts'
import { isLower, isUpper } from '../values/string-methods.ts'
import { toText } from '../values/text.ts'
import { asMapping, asString, isFloat, isList, isMapping, isNumber, itemsOf, truthy } from '../values/types.ts'
import { TemplateObject, Undefined, type Builtin, type Builtins } from '../values/values.ts'
import { testVersion } from '../filters/version.ts'

const succeeded = is((result) => !flag(result, 'failed'))
const changed = is(isChanged)
const failed = is((result) => flag(result, 'failed'))
const skipped = is((result) => flag(result, 'skipped'))
const subset = takes('a b', isSubset)
const superset = takes('a b', (a, b) => isSubset(b, a))
const iterable = is((value) => typeof value === 'string' || isList(value) || isMapping(value))

export const tests: Builtins = {
  defined: is((value) => !(value instanceof Undefined)),
  undefined: is((value) => value instanceof Undefined),
  none: is((value) => value === null),
  true: is((value) => value === true),
  false: is((value) => value === false),
  boolean: is((value) => typeof value === 'boolean'),
  integer: is((value) => Number.isInteger(value)),
  float: is(isFloat),
  number: is(isNumber),
  nan: is(Number.isNaN),
  isnan: is(Number.isNaN),
  string: is((value) => typeof value === 'string'),
  mapping: is(isMapping),
  iterable,
  sequence: iterable,
  callable: is((value) => value instanceof TemplateObject && value.call !== undefined),
  lower: is((value) => isLower(toText(value))),
  upper: is((value) => isUpper(toText(value))),
  even: is((value) => equals(operate('%', value, 2), 0)),
  odd: is((value) => equals(operate('%', value, 2), 1)),
  divisibleby: takes('value num', (value, divisor) => equals(operate('%', value, divisor), 0)),
  sameas: takes('value other', Object.is),
  truthy: takes('value convert_bool?', isTruthy),
  falsy: takes('value convert_bool?', (value, convert) => !isTruthy(value, convert)),

  ...comparison('==', 'eq', 'equalto'),
  ...comparison('!=', 'ne'),
  ...comparison('<', 'lt', 'lessthan'),
  ...comparison('<=', 'le'),
  ...comparison('>', 'gt', 'greaterthan'),
  ...comparison('>=', 'ge'),
  ...comparison('in'),
  version: testVersion,
  version_compare: testVersion,

  contains: takes('seq value', contains),
  subset,
  issubset: subset,
  superset,
  issuperset: superset,
  all: is((items) => itemsOf(items).every(truthy)),
  any: is((items) => itemsOf(items).some(truthy)),

  match: takes('value pattern ignorecase? multiline?', (value, pattern, ignoreCase, multiline) =>
    matches(value, pattern, ignoreCase, multiline, 'match'),
  ),
  search: takes('value pattern ignorecase? multiline?', matches),
  regex: takes('value pattern ignorecase? multiline? match_type?', matches),

  succeeded,
  success: succeeded,
  successful: succeeded,
  failed,
  failure: failed,
  changed,
  change: changed,
  skipped,
  skip: skipped,
  unreachable: is((result) => flag(result, 'unreachable')),
  reachable: is((result) => !flag(result, 'unreachable')),

  started: is((result) => truthy(valueAt(asMapping(result), 'started') ?? true)),
  finished: is((result) => truthy(valueAt(asMapping(result), 'finished') ?? true)),
  timedout: is((result) => flag(result, 'timedout') && flag(valueAt(asMapping(result), 'timedout'), 'period')),

  uri: takes('value schemes?', hasScheme),
  url: takes(
    'value schemes?',
    (value, schemes) => hasScheme(value, schemes) && /^(?:file:|(?:[a-z][\w+.-]*:)?\/\/[^/?#])/i.test(asString(value)),
  ),
  urn: is((value) => hasScheme(value, ['urn'])),
}

function is(test: (value: unknown) => boolean): Builtin {
  return takes('value', test)
}

function comparison(operator: Comparison, ...names: string[]): Builtins {
  const test = takes('a b', (a, b) => COMPARISONS[operator](a, b))
  return Object.fromEntries([operator, ...names].map((name) => [name, test]))
}

function isTruthy(value: unknown, convert: unknown = false): boolean {
  return (truthy(convert) ? parseBoolean(value) : undefined) ?? truthy(value)
}

function hasScheme(value: unknown, schemes: unknown): boolean {
  if (typeof value !== 'string') return false
  return !truthy(schemes) || contains(schemes, /^[a-z][\w+.-]*(?=:)/.exec(value.toLowerCase())?.[0] ?? '')
}

function isSubset(part: unknown, whole: unknown): boolean {
  const items = itemsOf(whole)
  return itemsOf(part).every((item) => contains(items, item))
}

function matches(
  value: unknown,
  pattern: unknown,
  ignoreCase?: unknown,
  multiline?: unknown,
  type: unknown = 'search',
): boolean {
  const [before, after] = oneOf({ search: ['', ''], match: ['^', ''], fullmatch: ['^', '$'] }, type, '`match_type`')
  const regex = regexFor(pattern, ignoreCase, multiline)
  const anchored = before ? new RegExp(`${before}(?:${regex.source})${after}`, regex.flags) : regex
  return toText(value).search(anchored) >= 0
}

function flag(result: unknown, name: string): boolean {
  return truthy(valueAt(asMapping(result), name))
}

function isChanged(result: unknown): boolean {
  const items = valueAt(asMapping(result), 'results')
  if (valueAt(asMapping(result), 'changed') !== undefined || !isList(items)) return flag(result, 'changed')
  return items.some((item) => isMapping(item) && flag(item, 'changed'))
}
