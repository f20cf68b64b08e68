import { isError } from './errors.ts'

/** Trying again cures none of these, and would lose the stack trace. */
export function isProgrammingError(error: unknown): boolean {
  return isError(error, 'bug') || [TypeError, ReferenceError, RangeError].some((type) => error instanceof type)
}
