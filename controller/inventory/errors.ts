import { NodemendError, type Place } from '../../protocol/errors.ts'

export function invalidInventory(message: string, hint: string, place?: Place): NodemendError {
  return new NodemendError('invalid-inventory', message, { hint, place })
}

/** Gives this place to whatever `read` refuses without one. */
export function at<T>(place: Place | undefined, read: () => T): T {
  try {
    return read()
  } catch (error) {
    if (!(error instanceof NodemendError) || error.place) throw error
    throw new NodemendError('invalid-inventory', error.message, { hint: error.hint, place })
  }
}
