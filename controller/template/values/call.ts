// Binds the arguments of a call to the parameters of a builtin.
import { didYouMean } from '#lib/suggest.ts'
import { failed } from './limits.ts'
import type { Builtin, Call } from './values.ts'

export const NO_NAMED: ReadonlyMap<string, unknown> = new Map()

/** Binds arguments as Python does. The signature is a list of names, with `?` after the optional ones. */
export function takes(signature: string, run: (...args: unknown[]) => unknown): Builtin {
  const bind = binder(signature)
  return (call) => run(...bind(call))
}

export function binder(signature: string): (call: Call) => readonly unknown[] {
  const words = signature.split(' ').filter(Boolean)
  const names = words.map((word) => word.replace('?', ''))
  const required = words.filter((word) => !word.endsWith('?')).length
  return ({ name, args, named }) => {
    if (args.length > names.length)
      throw failed(`\`${name}\` got too many arguments.`, `It takes: ${names.join(', ') || 'none'}.`)
    if (named.size === 0 && args.length >= required) return args
    const bound = [...args]
    for (const [key, value] of named) {
      const index = names.indexOf(key)
      if (index < 0) throw failed(`\`${name}\` has no argument \`${key}\`.`, didYouMean(key, names))
      if (index < args.length) throw failed(`\`${name}\` got the argument \`${key}\` twice.`)
      bound[index] = value
    }
    const absent = names.find((_, index) => index < required && bound[index] === undefined)
    if (absent) throw failed(`\`${name}\` needs the argument \`${absent}\`.`)
    return bound
  }
}

/** For what takes any number of positional arguments, and these named ones. */
export function takesMany(options: string, run: (args: readonly unknown[], ...options: unknown[]) => unknown): Builtin {
  const bind = binder(options)
  return (call) => run(call.args, ...bind({ ...call, args: [] }))
}

/** One of a fixed set of words. */
export function oneOf<T>(choices: Record<string, T>, word: unknown, what: string): T {
  if (typeof word === 'string' && Object.hasOwn(choices, word)) return choices[word]!
  throw failed(`The ${what} must be one of: ${Object.keys(choices).filter(Boolean).join(', ')}.`)
}
