// Type guards that compose, for stored values. The controller has zod for this, which is too large for the agent.
import { isDict } from './data.ts'

export type Guard<T> = (value: unknown) => value is T

type Shaped<Fields> = { [Key in keyof Fields]: Fields[Key] extends Guard<infer T> ? T : never }

export const isText = (value: unknown) => typeof value === 'string'
export const isNumber = (value: unknown) => typeof value === 'number'
export const isFlag = (value: unknown) => typeof value === 'boolean'

/** Fields that are not named may hold anything, and are kept. */
export function shape<Fields extends Record<string, Guard<unknown>>>(fields: Fields): Guard<Shaped<Fields>> {
  const guards = Object.entries(fields)
  return (value): value is Shaped<Fields> => isDict(value) && guards.every(([key, is]) => is(value[key]))
}

export function listOf<T>(is: Guard<T>): Guard<T[]> {
  return (value): value is T[] => Array.isArray(value) && value.every(is)
}

export function dictOf<T>(is: Guard<T>): Guard<Record<string, T>> {
  return (value): value is Record<string, T> => isDict(value) && Object.values(value).every(is)
}

export function oneOf<const T>(...values: T[]): Guard<T> {
  return (value): value is T => values.includes(value as T)
}

export function either<A, B>(isA: Guard<A>, isB: Guard<B>): Guard<A | B> {
  return (value) => isA(value) || isB(value)
}

export function optional<T>(is: Guard<T>): Guard<T | undefined> {
  return either(oneOf(undefined), is)
}

export const isTexts = listOf(isText)
