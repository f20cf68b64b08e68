import * as z from 'zod/mini'
import { isDict, type Dict } from '#lib/data.ts'
import { badArguments, NodemendError } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import type { ArgType } from './argument-types.ts'
import type { ChangeReport } from './change.ts'

// So that one import gives a module's spec.ts all that it needs.
export * from './argument-types.ts'

export interface Arg<T = unknown> {
  type: ArgType<NonNullable<T>>
  about: string
  aliases: string[]
  required: boolean
  fallback?: T
}

type Args = Record<string, Arg>

/** Types only: what an action sends to a planner beside the task's arguments, and the result that it gets back. */
export interface Signature<Sent, Result> {
  sent?: Sent
  result?: Result
}

/** What the controller can ask an agent to plan. */
export interface StepSpec<Declared extends Args = Args, Sent = unknown, Result = unknown> {
  name: string
  args: Declared
  agent?: Signature<Sent, Result>
}

/** A module's contract. The controller validates against it, the agent takes its types, and the docs are made of it. */
export interface Spec<Declared extends Args = Args, Sent = unknown, Result = unknown>
  extends StepSpec<Declared, Sent, Result>, Traits {
  aliases?: string[]
  /** Its name in an earlier release. A task that uses it keeps that name in its events. */
  formerName?: string
  about: string
  /** Registered values and what they hold. */
  returns?: Record<string, string>
  /** The argument that takes what is left of a string after its `key=value` pairs, as in `command: uptime`. */
  freeForm?: string
  /** Takes any names besides `args`, as set_fact does. */
  open?: boolean
}

/** All that the engine knows of a module's behaviour, since it knows none by name. Most modules need none of it. */
export interface Traits {
  /** Works on the cluster, not on the task's host: the controller runs it on a control plane whose API answers. */
  cluster?: boolean
  /**
   * It reads nothing but its own host, so it may be planned before its turn. Its action may only render, find and offer
   * files, and `call`. A function tells from a task's arguments whether a real run can find nothing to do.
   */
  readsAhead?: true | ((given: Dict) => boolean)
  /** It only prints or sets the variables that it names, so the tasks after it may be planned ahead. */
  isPassive?: boolean
  /** It runs the user's own command line or HTTP request, so a preview cannot tell what it would do. */
  runs?: 'command' | 'request'
  /** It is no native module: its own code, from library/, a collection or ansible-core, runs on the host. */
  ownCode?: boolean
  /** What it does with the file that it names. To render is to write it from the template `src`. */
  file?: 'reads' | 'writes' | 'renders'
  /** It defines variables: those that its arguments name, those of a file, or through the inventory. */
  sets?: 'arguments' | 'file' | 'inventory'
  /** The play keyword `gather_facts` runs it. */
  gathersFacts?: boolean
  /** An argument spec runs it for each required variable. */
  checksRequired?: boolean
  /** The argument that holds bare expressions, as `when` does. */
  expression?: string
  /** The arguments that its action renders itself, if it needs them. */
  lazy?: string[]
  /** It runs once for a batch, as if it said `run_once`. */
  runOnce?: boolean
  /** It asks before the rest of the playbook runs, and no choice of tags gets around it. */
  confirms?: boolean
  /** A resume always runs it again if it only acts on the controller's state, and never if it leaves no journal. */
  rerun?: 'always' | 'never'
  /** A preview does not run it, so its result is unknown. `runs` implies this. */
  skipsPreview?: boolean
  /** It may fail in a preview for want of what an earlier command would have installed. */
  restsOnCommands?: boolean
  /** A real run also skips it, where `creates` or `removes` says that it is not due. */
  skipsUnlessDue?: boolean
  /** It compares no host with anything in a drift check, or only prints, or compares by its `when` alone. */
  drift?: 'nothing' | 'prints' | 'condition'
  /** A drift check skips it as a step of a rollout, and registers this. */
  driftResult?: Dict
  /** Given a task's arguments, whether it restarts something whatever state that is in. */
  restarts?: (given: Dict) => boolean
  /** Given a task's arguments, whether and how a rollback repeats it around its own changes. */
  guard?: (given: Dict) => GuardUse | undefined
  /** It takes the cluster's lock, and `abort` sends this step to free that. */
  unlock?: StepSpec
}

export interface GuardUse {
  /** A gate, a lock or a drain. Anything else is a wait, and comes after the changes. */
  before?: boolean
  /** In place of the task's own. */
  args?: Dict
  /** Its arguments may be anything, a secret too. */
  isGeneral?: boolean
  /** It concerns the whole batch, whichever host ran it. */
  forBatch?: boolean
  /** It drains the node in its argument `node`, which the module named here must then wait for. */
  drainsUntil?: StepSpec
  /** The wait is made even if the changes have failed. */
  afterFailure?: boolean
  /**
   * Running it with `args` is what undoes it, since that takes the controller. `last` puts its batch after all the
   * rollback's restarts.
   */
  undoes?: 'in turn' | 'last'
  /** Whether this change of the rollback takes away what it waits for. */
  cancelledBy?: (change: ChangeReport) => boolean
}

export type ArgsOf<S extends StepSpec> = { [Name in keyof S['args']]: S['args'][Name] extends Arg<infer T> ? T : never }
export type PlannerArgs<S extends StepSpec> = S extends StepSpec<Args, infer Sent> ? Loosened<ArgsOf<S>> & Sent : never
export type ResultOf<S extends StepSpec> = S extends StepSpec<Args, unknown, infer Result> ? Result : never

/** What may be undefined may also be left out. */
type Loosened<T> = Partial<T> & { [Name in keyof T as undefined extends T[Name] ? never : Name]: T[Name] }

export function defineSpec<Declared extends Args, Sent = {}, Result = {}>(spec: Spec<Declared, Sent, Result>) {
  return spec
}

/** A part of a module that its action calls, and that no playbook can. Journals hold its name, so that stays. */
export function defineStep<Sent = {}, Result = {}>(name: string): StepSpec<{}, Sent, Result> {
  return { name, args: {} }
}

export function isSpec(value: unknown): value is Spec {
  return isDict(value) && 'about' in value && 'args' in value
}

export function signature<Sent, Result = {}>(): Signature<Sent, Result> {
  return {}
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
  for (const key of Object.keys(given)) {
    const name = argName(spec, key)
    const value = given[key]
    if (Object.hasOwn(args, name))
      throw badArguments(`${spec.name} is given \`${name}\` twice, once as \`${key}\``, 'Keep one of them.')
    if (!Object.hasOwn(spec.args, name)) Object.defineProperty(args, name, { value, enumerable: true })
    else if (value !== null && value !== undefined) args[name] = parseArg(spec, name, value)
  }
  requireArgs(spec, Object.keys(args))
  for (const name in spec.args) if (spec.args[name]!.fallback !== undefined) args[name] ??= spec.args[name]!.fallback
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
  const name = Object.keys(spec.args).find((each) => spec.args[each]!.required && !given.includes(each))
  if (name) throw badArguments(`${spec.name} needs \`${name}\``, `Add it: ${spec.args[name]!.about}`)
}
