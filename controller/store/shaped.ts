import type * as z from 'zod/mini'
import { errnoOf, isError, NodemendError } from '#lib/errors.ts'
import { readStored } from '#lib/stored.ts'

export function readShaped<T>(path: string, format: number, shape: z.ZodMiniType): T | undefined {
  try {
    return readStored(path, format, (value) => (shape.safeParse(value).success ? (value as T) : undefined))
  } catch (error) {
    throw errnoOf(error) || isError(error, 'unreadable-file') ? damaged(path, error) : error
  }
}

/** The file is in the message, since warnings and issues have no place. A check goes on without one that it cannot read. */
export function damaged(path: string, error?: unknown): NodemendError {
  const why = errnoOf(error) ? `it cannot be read: ${errnoOf(error)}` : 'it is empty, cut off or of the wrong shape'
  return new NodemendError('unreadable-file', `stored state is damaged: ${path} (${why})`)
}
