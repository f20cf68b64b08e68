import * as z from 'zod/mini'
import type { Dict } from '../data.ts'
import { NodemendError } from '../errors.ts'
import { didYouMean } from '../suggest.ts'
import type { ArgType } from './types.ts'

export interface Arg<T = unknown> {
  type: ArgType<NonNullable<T>>
  about: string
  aliases: string[]
  required: boolean
  fallback?: T
}

/** A module's contract. The controller validates against it, the agent takes its types, and the docs are made of it. */
export interface Spec<Args extends Record<string, Arg> = Record<string, Arg>> {
  name: string
  aliases?: string[]
  about: string
  args: Args
  /** Registered values and what they hold. */
  returns?: Record<string, string>
  /** The argument that takes what is left of a string after its `key=value` pairs, as in `command: uptime`. */
  freeForm?: string
  /** Takes any names besides `args`, as set_fact does. */
  open?: boolean
  /** Works on the cluster, not on the task's host: the controller runs it on a control plane whose API answers. */
  cluster?: boolean
  /** Given a task's arguments, whether and how a rollback repeats it around its own changes. */
  guard?: (given: Dict) => GuardUse | undefined
}

export interface GuardUse {
  /** A gate, a lock or a drain. Anything else is a wait, and comes after the changes. */
  before?: boolean
  /** In place of the task's own. */
  args?: Dict
  /** Its arguments may be anything, a secret too. */
  isGeneral?: boolean
}

export type ArgsOf<S extends Spec> = { [Name in keyof S['args']]: S['args'][Name] extends Arg<infer T> ? T : never }

export function defineSpec<Args extends Record<string, Arg>>(spec: Spec<Args>): Spec<Args> {
  return spec
}

export function required<T extends {}>(type: ArgType<T>, about: string, aliases: string[] = []): Arg<T> {
  return { type, about, aliases, required: true }
}

export function optional<T extends {}>(type: ArgType<T>, about: string, aliases: string[] = []): Arg<T | undefined> {
  return { type, about, aliases, required: false }
}

export function defaulted<T extends {}>(
  type: ArgType<T>,
  fallback: NoInfer<T>,
  about: string,
  aliases: string[] = [],
): Arg<T> {
  return { type, about, aliases, required: false, fallback }
}

/** Resolves aliases, converts values and fills in defaults. */
export function parseArgs<S extends Spec>(spec: S, given: Dict): ArgsOf<S> {
  const args: Dict = {}
  for (const [key, value] of Object.entries(given)) {
    const name = argName(spec, key)
    if (Object.hasOwn(args, name)) {
      throw new NodemendError('invalid-argument', `${spec.name} is given \`${name}\` twice, once as \`${key}\``, {
        hint: 'Keep one of them.',
      })
    }
    if (!Object.hasOwn(spec.args, name)) Object.defineProperty(args, name, { value, enumerable: true })
    else if (value !== null && value !== undefined) args[name] = parseArg(spec, name, value)
  }
  requireArgs(spec, Object.keys(args))
  for (const [name, arg] of Object.entries(spec.args)) if (arg.fallback !== undefined) args[name] ??= arg.fallback
  return args as ArgsOf<S>
}

/** The argument that a name or an alias stands for. */
export function argName(spec: Spec, key: string): string {
  if (Object.hasOwn(spec.args, key)) return key
  for (const [name, arg] of Object.entries(spec.args)) if (arg.aliases.includes(key)) return name
  if (spec.open) return key
  const known = Object.entries(spec.args).flatMap(([name, arg]) => [name, ...arg.aliases])
  throw new NodemendError('invalid-argument', `${spec.name} has no argument \`${key}\``, {
    hint: `${didYouMean(key, known) ?? 'It takes none.'} See \`nodemend modules ${spec.name}\`.`,
  })
}

export function parseArg(spec: Spec, name: string, value: unknown): unknown {
  const { type } = spec.args[name]!
  const parsed = z.safeParse(type.schema, value)
  if (parsed.success) return parsed.data
  const shown = JSON.stringify(value)?.slice(0, 80)
  throw new NodemendError('invalid-argument', `${spec.name}: \`${name}\` must be ${type.name}, not ${shown}`, {
    hint: type.hint?.(value) ?? `See \`nodemend modules ${spec.name}\`.`,
  })
}

export function requireArgs(spec: Spec, given: string[]): void {
  for (const [name, arg] of Object.entries(spec.args)) {
    if (arg.required && !given.includes(name)) {
      throw new NodemendError('invalid-argument', `${spec.name} needs \`${name}\``, { hint: `Add it: ${arg.about}` })
    }
  }
}
