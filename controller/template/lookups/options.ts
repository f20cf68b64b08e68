// Reads the options of a lookup.
import type { Dict } from '#lib/data.ts'
import { didYouMean } from '#lib/suggest.ts'
import { toBoolean } from '../filters/general.ts'
import { failed, Mismatch } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { asString } from '../values/types.ts'
import { defined, type Call } from '../values/values.ts'

/** For an option of any type. */
export const UNSET: unknown = undefined

/** Each option gets the type of its default. `inline` has those that were written in a term, as in `name length=8`. */
export function optionsOf<T extends Dict>(
  { name, named }: Pick<Call, 'name' | 'named'>,
  defaults: T,
  inline: Dict = {},
): T {
  const options: Dict = { ...defaults }
  for (const [key, value] of [...named, ...Object.entries(inline)]) {
    if (!Object.hasOwn(defaults, key))
      throw failed(`\`${name}\` has no argument \`${key}\`.`, didYouMean(key, Object.keys(defaults)))
    const type = typeof defaults[key]
    if (type === 'undefined') options[key] = value
    else if (defined(value) === null) continue
    else
      options[key] = type === 'boolean' ? toBoolean(value) : type === 'number' ? toInteger(value, key) : toText(value)
  }
  return options as T
}

export function toInteger(value: unknown, name: string): number {
  const text = toText(value).trim()
  if (!/^[-+]?\d+(?:\.0)?$/.test(text)) throw new Mismatch(`an integer as \`${name}\`, but got \`${text}\``)
  return Number(text)
}

/** Where programs run, and where a password file with a relative name is. */
export function playbookDir({ frame }: Call): string {
  return toText(frame.variable('playbook_dir') ?? '.')
}

/** For a lookup that has no options. */
export function termsOf(call: Call): string[] {
  optionsOf(call, {})
  return call.args.map(asString)
}
