// Tells the type of a value, and takes it as a number, a list or a truth by Python's rules.
import { isDict } from '#lib/data.ts'
import { WholeFloat } from '../../files/float.ts'
import { Mismatch, spend } from './limits.ts'
import { defined, LazyMapping, NO_ELSE, OMIT, TemplateObject, Tuple, Undefined, type Mapping } from './values.ts'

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
  return new Mismatch(`${wanted}, but got a value of type ${typeName(defined(value))}`)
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
