// The ways into the interpreter.
import { isDict } from '#lib/data.ts'
import { rememberIfNamed } from '../../secrets/index.ts'
import { builtinNamed } from '../builtins/registry.ts'
import { fileLookups, firstFound } from '../lookups/files.ts'
import { compileExpression, INLINE } from '../parser/compile.ts'
import { NO_NAMED } from '../values/call.ts'
import { finish, isTemplate } from '../values/lazy.ts'
import { checkNesting, failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { isList, typeName } from '../values/types.ts'
import type { FileOptions } from '../values/values.ts'
import { guarded } from './errors.ts'
import { evaluateNode } from './evaluate.ts'
import { runInline } from './execute.ts'
import { Frame } from './frame.ts'
import { Scope } from './scope.ts'

/** Evaluates every template in a value. Keys and items that are `omit` are dropped; `omit` itself gives undefined. */
export function render(value: unknown, scope: Scope): unknown {
  if (typeof value !== 'object' && !isTemplate(value)) return value
  return guarded(() => renderAll(value, scope, 0))
}

/** All of the value is wanted, so it is not worth making lazy. */
function renderAll(value: unknown, scope: Scope, depth: number): unknown {
  if (isTemplate(value)) return finish(runInline(value, scope))
  checkNesting(depth)
  if (isList(value)) return value.map((item) => renderAll(item, scope, depth + 1)).filter((item) => item !== undefined)
  if (!isDict(value)) return finish(value)
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    rememberIfNamed(key, renderAll(item, scope, depth + 1)),
  ])
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined))
}

/** The value of an expression that is written without braces. */
export function evaluate(expression: string, scope: Scope, { isCondition = false } = {}): unknown {
  return guarded(() => {
    const { root, mutates } = compileExpression(expression)
    return finish(evaluateNode(root, new Frame({ scope, syntax: INLINE, mutates, isCondition })))
  })
}

/** The answer of a `when` or the like. As in Ansible, only a boolean will do: the string "false" would be true. */
export function isTrue(condition: unknown, scope: Scope): boolean {
  let answer = condition
  if (typeof condition === 'string')
    answer = isWholeTemplate(condition)
      ? render(condition.trim(), scope)
      : evaluate(condition, scope, { isCondition: true })
  if (typeof answer === 'boolean') return answer
  throw failed(
    `The condition ${typeof condition === 'string' ? `\`${condition}\` gives` : 'is'} a value of type ${typeName(answer)}, not true or false.`,
    'Add `| bool`, or a comparison such as `| length > 0`.',
  )
}

export function isWholeTemplate(condition: string): boolean {
  return /^\s*\{[{%]/.test(condition) && /[%}]\}$/.test(condition.trimEnd())
}

/** The items of a `with_NAME` loop. The terms are data. The task's action picks the subfolder of `first_found`. */
export function lookup(name: string, terms: unknown[], scope: Scope, action = ''): unknown[] {
  const call = { name, args: terms, named: NO_NAMED, frame: new Frame({ scope, syntax: INLINE, mutates: false }) }
  const subfolder = action.includes('template') ? 'templates' : action.includes('var') ? 'vars' : 'files'
  return guarded(() => {
    const run = builtinNamed('lookup', name)
    return finish(run === fileLookups.first_found ? firstFound(call, subfolder) : run(call)) as unknown[]
  })
}

/** The text that the `template` module makes of a file. */
export function renderFile(path: string, scope: Scope, options: FileOptions = {}): string {
  return guarded(() => toText(scope.runFile(path, options) ?? ''))
}
