import { fromErrorData, refuse, type ErrorData } from '#lib/errors.ts'

/** A preview goes on without the API, since an earlier task may bring it back. Nothing can go on without a plan. */
export function failWithoutPlan(error: ErrorData): never {
  if (error.code === 'api-unreachable')
    refuse(`This needs the API, and ${error.message}`, '`nodemend doctor` says why.')
  throw fromErrorData(error)
}
