import type { Place } from '#lib/errors.ts'

/** Where and how one pair of a mapping, or one item of a list, was written. */
export interface Entry {
  place: Place
  valuePlace: Place
  keyText?: string
  sourceText?: string
}

const origins = new WeakMap<object, { place: Place; entries: Map<string, Entry> }>()

export function recordOrigin(container: object, place: Place, entries: Map<string, Entry>): void {
  origins.set(container, { place, entries })
}

export function entryOf(container: object, key: string | number): Entry | undefined {
  return origins.get(container)?.entries.get(String(key))
}

/** The place of a key or an item; without a key, of the container. */
export function placeOf(container: object, key?: string | number): Place | undefined {
  return key === undefined ? origins.get(container)?.place : entryOf(container, key)?.place
}

export function valuePlaceOf(container: object, key: string | number): Place | undefined {
  return entryOf(container, key)?.valuePlace
}

/** An unquoted scalar as it was written: `0644`, `on` or `1.30`. */
export function sourceTextOf(container: object, key: string | number): string | undefined {
  return entryOf(container, key)?.sourceText
}

/** A key as it was written: `no`, where the mapping has `false`. */
export function keyTextOf(container: object, key: string): string {
  return entryOf(container, key)?.keyText ?? key
}
