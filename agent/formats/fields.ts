// Fields of API objects, by their path.
import { isDeepStrictEqual } from 'node:util'
import { isDict } from '#lib/data.ts'
import type { KubeObject } from './kube-objects.ts'

type At = (string | number)[]
type Holder = Record<string | number, unknown>

/** The user agent, which the API server records as the manager of each field that a request changes. */
export const FIELD_MANAGER = 'nodemend'

export function fieldAt(object: unknown, at: At): unknown {
  return at.reduce((value, key) => (value && Object.hasOwn(value, key) ? (value as Holder)[key] : undefined), object)
}

/** Makes the mappings on the way. Undefined removes the field. */
export function setField(object: object, at: At, value: unknown): void {
  let holder = object as Holder
  for (const [index, key] of at.slice(0, -1).entries()) {
    holder = (holder[key] ??= typeof at[index + 1] === 'number' ? [] : {}) as Holder
  }
  const key = at.at(-1)!
  if (value !== undefined) holder[key] = value
  else if (Array.isArray(holder)) holder.splice(Number(key), 1)
  else delete holder[key]
}

/** The API server drops what is null, false or an empty collection, so those equal a field that is not set. */
export function sameField(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(stored(a), stored(b))
}

function stored(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(stored) : undefined
  if (!isDict(value)) return value === null || value === false ? undefined : value
  const entries = Object.entries(value).map(([key, item]) => [key, stored(item)] as const)
  const kept = entries.filter(([, item]) => item !== undefined)
  return kept.length > 0 ? Object.fromEntries(kept) : undefined
}

/** Whether `whole` has all that `part` has. */
export function contains(whole: unknown, part: unknown): boolean {
  if (typeof part !== 'object' || part === null) return sameField(whole, part)
  return Object.entries(part).every(([key, item]) => contains(fieldAt(whole, [key]), item))
}

export function setByOthers(object: KubeObject | undefined, at: At): boolean {
  const path = at.map((key) => `f:${key}`)
  const managers = object?.metadata.managedFields ?? []
  return managers.some(({ manager, fieldsV1 }) => manager !== FIELD_MANAGER && fieldAt(fieldsV1, path))
}
