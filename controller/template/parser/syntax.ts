// The tree that the parser makes.
import { NodemendError } from '#lib/errors.ts'
import type { Comparison, Operator } from '../values/operators.ts'
import type { Settings } from '../values/values.ts'

export interface Argument {
  /** A keyword, or `*` or `**` for one that is spread. */
  name?: string
  value: Expression
}

export interface Application {
  name: string
  args: Argument[]
}

export type Expression =
  | { kind: 'constant'; value: unknown }
  /** A string with a template in it, which Ansible evaluates in a condition and in a lookup's terms. */
  | { kind: 'embedded'; source: string; isTerm: boolean }
  | { kind: 'variable'; name: string }
  | { kind: 'list' | 'tuple'; items: Expression[] }
  | { kind: 'dict'; entries: [key: Expression, value: Expression][] }
  | { kind: 'member'; target: Expression; key: Expression }
  | { kind: 'slice'; target: Expression; bounds: Expression[] }
  | { kind: 'call'; target: Expression; args: Argument[] }
  | ({ kind: 'method' | 'filter' | 'test'; target: Expression } & Application)
  | { kind: 'not' | 'negate' | 'plus'; operand: Expression }
  | { kind: 'and' | 'or'; left: Expression; right: Expression }
  | { kind: 'binary'; operator: Operator; left: Expression; right: Expression }
  | { kind: 'compare'; first: Expression; rest: [Comparison, Expression][] }
  | { kind: 'conditional'; condition: Expression; value: Expression; otherwise?: Expression }

/** What `for`, `set` and `with` assign to: a name, names to unpack, or an attribute of a namespace. */
export type Target = string | Target[] | { namespace: string; attribute: string }

export interface Macro {
  name: string
  parameters: { name: string; fallback?: Expression }[]
  body: Statement[]
  /** Whether the body reads `varargs` and `kwargs`, and so takes further arguments. */
  takesVarargs: boolean
  takesKwargs: boolean
}

export interface Loop {
  kind: 'for'
  target: Target
  items: Expression
  condition?: Expression
  recursive: boolean
  body: Statement[]
  otherwise: Statement[]
}

export interface Block {
  kind: 'block'
  name: string
  /** Whether it sees the names of the loops around it. */
  scoped: boolean
  body: Statement[]
}

export type Tag =
  | Loop
  | { kind: 'text'; text: string }
  | { kind: 'output' | 'do'; value: Expression }
  | { kind: 'break' | 'continue' }
  | { kind: 'extends'; file: Expression }
  | Block
  | { kind: 'if'; condition: Expression; body: Statement[]; otherwise: Statement[] }
  | { kind: 'set'; target: Target; value: Expression }
  /** A `set` block, or without a target a `filter` block. */
  | { kind: 'capture'; target?: Target; filters: Application[]; body: Statement[] }
  | { kind: 'with'; assignments: [Target, Expression][]; body: Statement[] }
  | { kind: 'macro'; macro: Macro }
  | { kind: 'call'; target: Expression; args: Argument[]; caller: Macro }
  | { kind: 'include'; file: Expression; optional: boolean; withContext: boolean }
  | { kind: 'import'; file: Expression; into: string | [name: string, alias: string][]; withContext: boolean }

export type Statement = Tag & { line: number }

/** A name that the source uses, kept so that it can be checked without evaluating anything. */
export interface Use {
  kind: 'filter' | 'test' | 'lookup' | 'method' | 'variable' | 'import'
  name: string
}

export interface Syntax extends Settings {
  /** Ansible takes backslashes literally inside `{{ }}` in YAML, which has had its own turn at them. */
  rawStrings: boolean
}

/** The place has only a line. Whoever knows the file adds it. */
export function syntaxError(message: string, line: number, hint?: string): NodemendError {
  return new NodemendError('invalid-template', message, { hint, place: { file: '', line } })
}
