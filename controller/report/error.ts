import type { ErrorData } from '#lib/errors.ts'
import { shortPlace } from '../files/short-place.ts'
import { dim, indent, linesOf, styled, type Line } from './text.ts'

/** A fault outside any task. */
export function errorLines(error: ErrorData, host?: string): Line[] {
  const [first = [], ...rest] = linesOf(error.message)
  const head = [styled('red', 'error'), dim(` [${error.code}] `), ...(host ? [`${host}: `] : []), ...first]
  return [head, ...indent([...rest, ...adviceLines(error)])]
}

/** Where it happened, and what to do next. */
export function adviceLines({ place, hint, stack }: Partial<ErrorData>): Line[] {
  const [first, ...rest] = hint ? linesOf(hint) : []
  return [
    ...(place ? [[dim('at '), shortPlace(place)]] : []),
    ...(first ? [[styled('cyan', '→ '), ...first], ...indent(rest)] : []),
    ...(stack ? [['This is a fault in nodemend. Please report it, with these lines:'], ...linesOf(stack, 'dim')] : []),
  ]
}
