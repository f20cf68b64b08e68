import { isDict, mapValues } from '#lib/data.ts'

/** Mappings are merged at every depth. Of anything else, the second wins. */
export function merge(low: unknown, high: unknown): unknown {
  if (!isDict(low) || !isDict(high)) return high
  return { ...low, ...mapValues(high, (value, key) => merge(Object.hasOwn(low, key) && low[key], value)) }
}
