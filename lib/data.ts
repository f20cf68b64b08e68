import { createHash } from 'node:crypto'

/** A mapping as YAML or JSON gives it. */
export type Dict = Record<string, unknown>

export function isDict(value: unknown): value is Dict {
  if (typeof value !== 'object' || value === null) return false
  const prototype: unknown = Object.getPrototypeOf(value)
  return prototype === Object.prototype || prototype === null
}

export function isCollection(value: unknown): value is unknown[] | Dict {
  return Array.isArray(value) || isDict(value)
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  return orUndefined(() => JSON.parse(text))
}

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex')
}

/** Quotes one word for a POSIX shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`
}

/** For a read or a parse whose failure only means that there is no value. */
export function orUndefined<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}

/** Makes the value at the first call, and gives the same one after that. */
export function once<T>(make: () => T): () => T {
  let made: T | undefined
  return () => (made ??= make())
}

/** The same for each key: a file is read once, however many hosts need it. */
export function oncePerKey<T>(compute: (key: string) => T): (key: string) => T {
  const answers = new Map<string, T>()
  return (key) => {
    if (!answers.has(key)) answers.set(key, compute(key))
    return answers.get(key) as T
  }
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T>(items: T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return [...groups.values()]
}

export function unique<T>(items: T[]): T[] {
  return [...new Set(items)]
}

export function mapValues<T, U>(dict: Record<string, T>, map: (value: T, key: string) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(dict).map(([key, value]) => [key, map(value, key)]))
}
