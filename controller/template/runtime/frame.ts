import { rememberIfNamed } from '../../secrets/index.ts'
import { globalNamed } from '../builtins/globals.ts'
import type { Block, Syntax } from '../parser/syntax.ts'
import { privateCopy } from '../values/lazy.ts'
import { missing, type Variables } from '../values/values.ts'

/** What all the frames of one evaluation share. */
interface Evaluation {
  scope: Variables
  syntax: Syntax
  mutates: boolean
  isCondition?: boolean
  /** Each variable is evaluated once. */
  variables?: Map<string, unknown>
}

/** A file and those that it extends. */
export interface Lineage {
  /** Each block's versions, the one that overrides the others first. */
  blocks: Map<string, { block: Block; file: string | undefined }[]>
  /** The frame of the files' top level. */
  top: Frame
  /** The file that the present one has said it extends. */
  parent?: string
}

/** The names that a template has set for itself, in one iteration of a loop or one call of a macro. */
export class Frame {
  readonly run: Evaluation
  /** The file that the statements come from. */
  file: string | undefined
  lineage: Lineage | undefined
  readonly #parent: Frame | undefined
  #locals: Map<string, unknown> | undefined

  constructor(run: Evaluation, file?: string, parent?: Frame) {
    this.run = run
    this.file = file
    this.#parent = parent
    this.lineage = parent?.lineage
  }

  child(): Frame {
    return new Frame(this.run, this.file, this)
  }

  set(name: string, value: unknown): void {
    this.#locals ??= new Map()
    this.#locals.set(name, rememberIfNamed(name, value))
  }

  own(name: string): unknown {
    return this.#locals?.get(name)
  }

  get(name: string): unknown {
    const local = this.own(name)
    if (local !== undefined) return local
    if (this.#parent) return this.#parent.get(name)
    const value = this.variable(name)
    if (value !== undefined) return value
    return globalNamed(name) ?? missing(`\`${name}\` is undefined.`, name, () => this.run.scope.names())
  }

  /** A variable of the scope, whatever the template has set. */
  variable(name: string): unknown {
    const { scope, mutates } = this.run
    let value = this.run.variables?.get(name)
    if (value !== undefined) return value
    value = scope.read(name)
    if (mutates) value = privateCopy(value)
    this.run.variables ??= new Map()
    this.run.variables.set(name, value)
    return value
  }
}
