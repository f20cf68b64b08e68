// The kinds of value that only templates have.
import type { Dict } from '#lib/data.ts'
import type { Place } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { HEAVY_STEP, spend } from './limits.ts'

/** A missing value. It can be passed around and looked into; any other use throws it. */
export class Undefined {
  readonly message: string
  readonly hint: () => string | undefined
  /** Where a template file tried to use it. */
  place: Place | undefined

  constructor(message: string, hint: () => string | undefined = () => undefined) {
    this.message = message
    this.hint = hint
  }
}

/** What `a if b` gives when `b` is false: undefined, but false and empty instead of an error. */
export const NO_ELSE = new Undefined('An inline `if` was false and has no `else`.')

export const OMIT = Symbol('omit')

export class Tuple extends Array<unknown> {
  static override get [Symbol.species](): ArrayConstructor {
    return Array
  }
}

/** What `groupby` makes: a pair whose items also have the names `grouper` and `list`. */
export class Group extends Tuple {}

/** A dict whose values are computed when they are read. `get` gives undefined for a key that is not there. */
export class LazyMapping {
  readonly keys: () => string[]
  readonly get: (key: string) => unknown

  constructor(keys: () => string[], get: (key: string) => unknown) {
    this.keys = keys
    this.get = get
  }
}

/** What exists only inside a template: a function, a macro, a loop, an imported file. */
export class TemplateObject {
  readonly kind: string
  readonly attribute: (name: string) => unknown
  readonly call: Builtin | undefined

  constructor(kind: string, parts: { attribute?: (name: string) => unknown; call?: Builtin }) {
    this.kind = kind
    this.attribute = parts.attribute ?? (() => undefined)
    this.call = parts.call
  }
}

export class Namespace extends TemplateObject {
  readonly values: Map<string, unknown>

  constructor(values: Map<string, unknown>) {
    super('namespace', { attribute: (name) => values.get(name) })
    this.values = values
  }
}

/** A datetime or a timedelta. It is compared and subtracted by its milliseconds, and leaves a template as text. */
export class Time extends TemplateObject {
  readonly milliseconds: number
  readonly text: string
  /** For a datetime with a zone, its minutes ahead of UTC. */
  readonly offset: number | undefined

  constructor(kind: string, milliseconds: number, text: string, members: Dict, offset?: number) {
    super(kind, { attribute: (name) => (Object.hasOwn(members, name) ? members[name] : undefined) })
    this.milliseconds = milliseconds
    this.text = text
    this.offset = offset
  }

  isLike(other: unknown): other is Time {
    return other instanceof Time && this.kind === other.kind && typeof this.offset === typeof other.offset
  }
}

export type Mapping = Dict | LazyMapping

export function missing(message: string, name: string, known: () => string[]): Undefined {
  return new Undefined(message, () => {
    const near = known().filter((other) => Math.abs(other.length - name.length) <= 2 + name.length / 3)
    return didYouMean(name, near)
  })
}

export function defined<T>(value: T): T {
  // Not an Error: `default` catches these all the time, and a stack trace costs more than the whole template.
  if (value instanceof Undefined && value !== NO_ELSE) throw value
  return value
}

/** The result of some work, or the undefined value that stopped it. */
export function orUndefined(work: () => unknown): unknown {
  try {
    return work()
  } catch (error) {
    if (error instanceof Undefined) return error
    throw error
  }
}

export function tuple(items: readonly unknown[]): Tuple {
  spend(HEAVY_STEP)
  return Tuple.from(items)
}

export interface Call {
  name: string
  /** For a filter, a test or a method, the first is the value that it is applied to. */
  args: readonly unknown[]
  named: ReadonlyMap<string, unknown>
  /** What a lookup sees of the template that calls it. */
  frame: { run: { scope: Variables }; variable: (name: string) => unknown }
}

/** A Scope, for the code that it is built on: reading one of its variables runs the whole interpreter. */
export interface Variables {
  searchPath: readonly string[]
  names: () => string[]
  read: (name: string) => unknown
  withoutVariables: () => Variables
  runText: (source: string) => unknown
  runFile: (path: string, options: FileOptions) => unknown
}

/** Ansible's defaults, by the names that its `template` module gives them. */
export const SETTINGS = {
  trim_blocks: true,
  lstrip_blocks: false,
  keep_trailing_newline: false,
  /** For the template's own line ends, not those of its variables. */
  newline_sequence: '\n',
  variable_start_string: '{{',
  variable_end_string: '}}',
  block_start_string: '{%',
  block_end_string: '%}',
  comment_start_string: '{#',
  comment_end_string: '#}',
}

export type Settings = typeof SETTINGS

export interface FileOptions extends Partial<Settings> {
  /** Further variables, which are data. */
  values?: Dict
}

/** A filter, a test, a method, a lookup or a function. */
export type Builtin = (call: Call) => unknown

export type Builtins = Record<string, Builtin>
