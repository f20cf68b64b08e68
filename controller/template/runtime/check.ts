import { isDict } from '#lib/data.ts'
import { isError, NodemendError, type Place } from '#lib/errors.ts'
import { builtinNamed } from '../builtins/registry.ts'
import { compileExpression, compileTemplate, INLINE, type Compiled } from '../parser/compile.ts'
import { hasTemplate } from '../values/lazy.ts'
import { isWholeTemplate } from './render.ts'

/** Refuses bad syntax and unknown filters, tests and lookups anywhere in a value, without evaluating it. */
export function checkTemplates(value: unknown, place?: Place): void {
  if (!hasTemplate(value)) return
  if (typeof value === 'string') check(value, () => compileTemplate(value, INLINE), place)
  else if (Array.isArray(value) || isDict(value)) for (const item of Object.values(value)) checkTemplates(item, place)
}

export function checkExpression(source: string, place?: Place): void {
  if (isWholeTemplate(source)) checkTemplates(source, place)
  else check(source, () => compileExpression(source), place)
}

function check(source: string, compile: () => Compiled<unknown>, place: Place | undefined): void {
  try {
    for (const { kind, name } of compile().uses) {
      if (kind === 'filter' || kind === 'test' || kind === 'lookup') builtinNamed(kind, name)
    }
  } catch (error) {
    if (!isError(error, 'invalid-template')) throw error
    const hint = error.hint ?? (source.includes('\n') ? `See line ${error.place?.line} of the value.` : undefined)
    throw new NodemendError(error.code, error.message, { hint, place })
  }
}
