import { isDict } from '../../protocol/data.ts'
import { NodemendError, isError } from '../../protocol/errors.ts'
import { rememberIfNamed } from '../secrets.ts'
import { INLINE, compileExpression, compileTemplate } from './compile.ts'
import { evaluateNode } from './evaluate.ts'
import { capture, execute } from './execute.ts'
import { Frame } from './frame.ts'
import { finish, isTemplate } from './lazy.ts'
import { checkNesting, failed, resetSteps } from './limits.ts'
import type { Scope } from './scope.ts'
import { Undefined, isList, typeName } from './values.ts'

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
export function evaluate(expression: string, scope: Scope): unknown {
  return guarded(() => {
    const { root, mutates } = compileExpression(expression)
    return finish(evaluateNode(root, new Frame({ scope, syntax: INLINE, mutates })))
  })
}

/** The answer of a `when` or the like. As in Ansible, only a boolean will do: the string "false" would be true. */
export function isTrue(condition: unknown, scope: Scope): boolean {
  let answer = condition
  if (typeof condition === 'string')
    answer = isWholeTemplate(condition) ? render(condition.trim(), scope) : evaluate(condition, scope)
  if (typeof answer === 'boolean') return answer
  throw failed(
    `The condition ${typeof condition === 'string' ? `\`${condition}\` gives` : 'is'} a value of type ${typeName(answer)}, not true or false.`,
    'Add `| bool`, or a comparison such as `| length > 0`.',
  )
}

export function isWholeTemplate(condition: string): boolean {
  return /^\s*\{[{%]/.test(condition) && /[%}]\}$/.test(condition.trimEnd())
}

export function runInline(source: string, scope: Scope): unknown {
  const { root, mutates } = compileTemplate(source, INLINE)
  const result = capture((output) => execute(root, new Frame({ scope, syntax: INLINE, mutates }), output))
  return typeof result === 'string' ? keepFinalNewlines(source, result) : result
}

/** Jinja drops a template's last newline, and `trim_blocks` may drop another. Ansible puts them back. */
export function keepFinalNewlines(source: string, result: string): string {
  if (!source.endsWith('\n')) return result
  return result + '\n'.repeat(Math.max(countFinalNewlines(source) - countFinalNewlines(result), 0))
}

function countFinalNewlines(text: string): number {
  let count = 0
  while (text[text.length - 1 - count] === '\n') count++
  return count
}

/** Every way into the interpreter goes through here, so that only NodemendErrors come out. */
export function guarded<T>(work: () => T): T {
  resetSteps()
  try {
    return work()
  } catch (thrown) {
    const error = toPublicError(thrown)
    if (isError(error, 'invalid-template') && error.place?.file === '') error.place = undefined
    throw error
  }
}

export function toPublicError(error: unknown): unknown {
  if (error instanceof Undefined) {
    const hint = error.hint() ?? 'Define it, or give it a `| default(...)`.'
    return new NodemendError('undefined-variable', error.message, { hint, place: error.place })
  }
  if (error instanceof RangeError) return failed(`The template is too large or too deep: ${error.message}.`)
  return isError(error, 'invalid-argument') ? failed(error.message, error.hint) : error
}
