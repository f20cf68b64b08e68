// Turns what the interpreter throws into errors with a place.
import { isError, NodemendError } from '#lib/errors.ts'
import { failed, resetSteps } from '../values/limits.ts'
import { Undefined } from '../values/values.ts'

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

function toPublicError(error: unknown): unknown {
  if (error instanceof Undefined) {
    const hint = error.hint() ?? 'Define it, or give it a `| default(...)`.'
    return new NodemendError('undefined-variable', error.message, { hint, place: error.place })
  }
  if (error instanceof RangeError) return failed(`The template is too large or too deep: ${error.message}.`)
  return isError(error, 'invalid-argument') ? failed(error.message, error.hint) : error
}

/** Gives an error the innermost place in a file that it passed through. */
export function inFile(thrown: unknown, file: string, line?: number): unknown {
  const error = thrown instanceof Undefined ? thrown : toPublicError(thrown)
  if ((error instanceof NodemendError || error instanceof Undefined) && !error.place?.file) {
    error.place = { file, line: line ?? error.place?.line }
  }
  return error
}

export function reading<T>(path: string, work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw inFile(error, path)
  }
}
