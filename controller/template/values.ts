import { isDict, type Dict } from '../../protocol/data.ts'
import type { Place } from '../../protocol/errors.ts'
import { didYouMean } from '../../protocol/suggest.ts'
import type { Builtin } from './call.ts'
import { HEAVY_STEP, failed, spend } from './limits.ts'

/** A missing value. It can be passed around and looked into; any other use throws it. */
export class Undefined {
  readonly message: string
  readonly hint: () => string | undefined
  /** Where a template file tried to use it. */
  place: Place | undefined

  constructor(message: string, hint: () => string | undefined = () => undefined) {
    this.message = message
    this.hint = hint
  }
}

/** What `a if b` gives when `b` is false: undefined, but false and empty instead of an error. */
export const NO_ELSE = new Undefined('An inline `if` was false and has no `else`.')

export const OMIT = Symbol('omit')

/** A float such as 2.0, which a JavaScript number cannot tell from the integer. */
export class WholeFloat {
  readonly value: number

  constructor(value: number) {
    this.value = value
  }

  valueOf(): number {
    return this.value
  }

  toJSON(): number {
    return this.value
  }

  toString(): string {
    if (Math.abs(this.value) >= 1e16) return this.value.toExponential()
    return Object.is(this.value, -0) ? '-0.0' : `${this.value}.0`
  }
}

export class Tuple extends Array<unknown> {
  static override get [Symbol.species](): ArrayConstructor {
    return Array
  }
}

/** What `groupby` makes: a pair whose items also have the names `grouper` and `list`. */
export class Group extends Tuple {}

/** A dict whose values are computed when they are read. `get` gives undefined for a key that is not there. */
export class LazyMapping {
  readonly keys: () => string[]
  readonly get: (key: string) => unknown

  constructor(keys: () => string[], get: (key: string) => unknown) {
    this.keys = keys
    this.get = get
  }
}

/** What exists only inside a template: a function, a macro, a loop, an imported file. */
export class TemplateObject {
  readonly kind: string
  readonly attribute: (name: string) => unknown
  readonly call: Builtin | undefined

  constructor(kind: string, parts: { attribute?: (name: string) => unknown; call?: Builtin }) {
    this.kind = kind
    this.attribute = parts.attribute ?? (() => undefined)
    this.call = parts.call
  }
}

export class Namespace extends TemplateObject {
  readonly values: Map<string, unknown>

  constructor(values: Map<string, unknown>) {
    super('namespace', { attribute: (name) => values.get(name) })
    this.values = values
  }
}

export type Mapping = Dict | LazyMapping

export function missing(message: string, name: string, known: () => string[]): Undefined {
  return new Undefined(message, () => {
    const near = known().filter((other) => Math.abs(other.length - name.length) <= 2 + name.length / 3)
    return didYouMean(name, near)
  })
}

export function defined<T>(value: T): T {
  // Not an Error: `default` catches these all the time, and a stack trace costs more than the whole template.
  if (value instanceof Undefined && value !== NO_ELSE) throw value
  return value
}

/** The result of some work, or the undefined value that stopped it. */
export function orUndefined(work: () => unknown): unknown {
  try {
    return work()
  } catch (error) {
    if (error instanceof Undefined) return error
    throw error
  }
}

export function tuple(items: readonly unknown[]): Tuple {
  spend(HEAVY_STEP)
  return Tuple.from(items)
}

export function float(value: number): number | WholeFloat {
  return Number.isInteger(value) ? new WholeFloat(value) : value
}

export function isFloat(value: unknown): boolean {
  return value instanceof WholeFloat || (typeof value === 'number' && !Number.isInteger(value))
}

export function isNumber(value: unknown): boolean {
  return typeof value === 'number' || typeof value === 'boolean' || value instanceof WholeFloat
}

export function isList(value: unknown): value is unknown[] {
  return Array.isArray(value)
}

export function isMapping(value: unknown): value is Mapping {
  return value instanceof LazyMapping || isDict(value)
}

export function typeName(value: unknown): string {
  if (value === null || value === undefined) return 'NoneType'
  if (typeof value === 'string') return 'str'
  if (typeof value === 'boolean') return 'bool'
  if (isNumber(value)) return isFloat(value) ? 'float' : 'int'
  if (isList(value)) return value instanceof Tuple ? 'tuple' : 'list'
  if (isMapping(value)) return 'dict'
  if (value instanceof TemplateObject) return value.kind
  if (value instanceof Undefined) return 'undefined'
  return value === OMIT ? 'omit' : 'object'
}

export function wrongType(wanted: string, value: unknown): Error {
  return failed(`Expected ${wanted}, but got a value of type ${typeName(defined(value))}.`)
}

export function asNumber(value: unknown): number {
  if (!isNumber(value)) throw wrongType('a number', value)
  return Number(value)
}

export function asInteger(value: unknown): number {
  if (!isNumber(value) || isFloat(value)) throw wrongType('an integer', value)
  return Number(value)
}

export function asString(value: unknown): string {
  if (typeof value !== 'string') throw wrongType('a string', value)
  return value
}

export function asMapping(value: unknown): Mapping {
  if (!isMapping(value)) throw wrongType('a dict', value)
  return value
}

export function keysOf(mapping: Mapping): string[] {
  const keys = mapping instanceof LazyMapping ? mapping.keys() : Object.keys(mapping)
  spend(keys.length)
  return keys
}

/** The items of a list, the characters of a string or the keys of a dict. Not a copy. */
export function itemsOf(value: unknown): readonly unknown[] {
  if (isMapping(value)) return keysOf(value)
  if (value === NO_ELSE) return []
  if (!isList(value) && typeof value !== 'string') throw wrongType('a list', value)
  spend(value.length)
  return isList(value) ? value : Array.from(value)
}

export function lengthOf(value: unknown): number {
  return isList(value) ? value.length : itemsOf(value).length
}

export function truthy(value: unknown): boolean {
  if (typeof value === 'boolean') return value
  if (typeof value === 'string' || isList(value)) return value.length > 0
  if (isNumber(value)) return Number(value) !== 0
  if (isMapping(value)) return keysOf(value).length > 0
  return defined(value) !== null && value !== undefined && value !== NO_ELSE
}
