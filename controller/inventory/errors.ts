import { invalidInventory, NodemendError, type Place } from '#lib/errors.ts'

/** Gives this place to whatever `read` refuses without one. */
export function withPlace<T>(place: Place | undefined, read: () => T): T {
  try {
    return read()
  } catch (error) {
    if (!(error instanceof NodemendError) || error.place) throw error
    throw invalidInventory(error.message, error.hint, place)
  }
}
