// Finds bad syntax and unknown filters, tests and lookups, without evaluating anything.
import { isDict } from '#lib/data.ts'
import { isError, NodemendError, type Place } from '#lib/errors.ts'
import { builtinNamed } from '../builtins/registry.ts'
import { compileExpression, compileTemplate, INLINE, type Compiled } from '../parser/compile.ts'
import { readTemplate } from '../lookups/search-path.ts'
import { syntaxOfFile } from '../parser/settings.ts'
import type { FileOptions } from '../values/values.ts'
import { hasTemplate } from '../values/lazy.ts'
import { isWholeTemplate } from './render.ts'

/** Anywhere in a value. */
export function templateFaults(value: unknown, place?: Place): NodemendError[] {
  if (!hasTemplate(value)) return []
  if (typeof value === 'string') return valueFaults(value, () => compileTemplate(value, INLINE), place)
  return Array.isArray(value) || isDict(value)
    ? Object.values(value).flatMap((item) => templateFaults(item, place))
    : []
}

export function expressionFaults(source: string, place?: Place): NodemendError[] {
  return isWholeTemplate(source)
    ? templateFaults(source, place)
    : valueFaults(source, () => compileExpression(source), place)
}

export function fileFaults(path: string, settings: FileOptions): NodemendError[] {
  if (path.endsWith('.hbs')) return []
  const source = readTemplate(path)
  const faults = faultsOf(() => compileTemplate(source, syntaxOfFile(source, settings)))
  for (const fault of faults) fault.place = { ...fault.place, file: path }
  return faults
}

function valueFaults(source: string, compile: () => Compiled<unknown>, place: Place | undefined): NodemendError[] {
  return faultsOf(compile).map((error) => {
    const line = source.includes('\n') && error.place?.line
    const hint = error.hint ?? (line ? `See line ${line} of the value.` : undefined)
    return new NodemendError(error.code, error.message, { hint, place })
  })
}

function faultsOf(compile: () => Compiled<unknown>): NodemendError[] {
  const faults: NodemendError[] = []
  const attempt = <T>(work: () => T) => {
    try {
      return work()
    } catch (error) {
      if (!isError(error, 'invalid-template')) throw error
      faults.push(error)
      return undefined
    }
  }
  for (const { kind, name } of attempt(compile)?.uses ?? []) {
    if (kind === 'filter' || kind === 'test' || kind === 'lookup') attempt(() => builtinNamed(kind, name))
  }
  return faults
}
