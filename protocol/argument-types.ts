import * as z from 'zod/mini'
import { isDict, parseJson, type Dict } from '#lib/data.ts'
import { didYouMean } from '#lib/suggest.ts'

/** A type of module argument. As in Ansible each also takes its string form, since `key=value` and -e give strings. */
export interface ArgType<T> {
  /** Completes "must be ...". */
  name: string
  schema: z.ZodMiniType<T>
  hint?: (value: unknown) => string | undefined
}

/** A type from a function that converts a value, or answers undefined. */
export function argType<T>(name: string, convert: (value: unknown) => T | undefined, hint?: ArgType<T>['hint']) {
  const schema = z.pipe(
    z.transform((value): unknown => convert(value)),
    z.custom<T>((value) => value !== undefined),
  )
  return { name, schema, hint } as ArgType<T>
}

const TRUE = /^(?:y|yes|on|true|t|1)$/i
const FALSE = /^(?:n|no|off|false|f|0)$/i

export function toFlag(value: unknown): boolean | undefined {
  const word = toText(value)?.trim() ?? ''
  return TRUE.test(word) ? true : FALSE.test(word) ? false : undefined
}

function toText(value: unknown): string | undefined {
  const plain: unknown = value?.valueOf()
  if (typeof plain === 'boolean') return plain ? 'True' : 'False'
  return typeof plain === 'string' || typeof plain === 'number' ? String(value) : undefined
}

export function toNumber(value: unknown): number | undefined {
  const word = toText(value)?.trim()
  return word && Number.isFinite(Number(word)) ? Number(word) : undefined
}

/** Its string forms are JSON, and `key=value` pairs between spaces or commas. */
function toMapping(value: unknown): Dict | undefined {
  const parsed = typeof value === 'string' ? (parseJson(value) ?? toPairs(value)) : value
  return isDict(parsed) ? parsed : undefined
}

function toPairs(words: string): Dict | undefined {
  const pairs = words.match(/(?:"[^"]*"|'[^']*'|[^\s,])+/g)?.map((word) => /^([^{=]+)=(.*)$/s.exec(word))
  if (!pairs?.every(Boolean)) return undefined
  return Object.fromEntries(pairs.map((pair) => [pair![1]!, pair![2]!.replace(/(["'])(.*?)\1/gs, '$2')]))
}

export const text = argType('text', toText)
export const flag = argType('true or false', toFlag)
export const number = argType('a number', toNumber)
export const integer = argType('a whole number', (value) =>
  Number.isInteger(toNumber(value)) ? toNumber(value) : undefined,
)
export const mapping = argType('a mapping', toMapping)
export const anything = argType<{}>('any value', (value) => value ?? undefined)

/** On the host. An empty one is refused, since an unset variable must not come to mean the working folder. */
export const path = argType('a path', (value) => {
  const word = toText(value)
  return word && !word.includes('\0') ? word : undefined
})

/**
 * Octal digits or symbolic, always as text, and an empty one changes nothing. A number is what YAML made of `0644`; the
 * loader refuses a bare 644.
 */
export const mode = argType('a mode such as "0644" or "u=rw,g=r"', (value) => {
  if (typeof value === 'number') return value >= 0 && value <= 0o7777 ? `0${value.toString(8)}` : undefined
  const valid = /^(?:(?:0o?)?[0-7]{1,4}|preserve|[ugoa]*(?:[-+=][rwxXstugo]*)+(?:,[ugoa]*(?:[-+=][rwxXstugo]*)+)*)$/
  return typeof value === 'string' && (!value || valid.test(value)) ? value.replace('0o', '0') : undefined
})

export function oneOf<const Choice extends string>(...choices: Choice[]): ArgType<Choice> {
  return argType(
    `one of ${choices.join(', ')}`,
    (value) => choices.find((choice) => choice === toText(value)),
    (value) => didYouMean(String(value), choices),
  )
}

/** A list, or its items joined by commas. */
export function listOf<T>(item: ArgType<T>): ArgType<T[]> {
  const split = (value: unknown): unknown[] => {
    if (typeof value !== 'string') return Array.isArray(value) ? value : [value]
    return value.split(',').flatMap((part) => part.trim() || [])
  }
  return { name: `a list, each ${item.name}`, schema: z.pipe(z.transform(split), z.array(item.schema)) }
}
