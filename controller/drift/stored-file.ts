import type * as z from 'zod/mini'
import { isDict } from '../../protocol/data.ts'
import { errnoOf, NodemendError } from '../../protocol/errors.ts'
import { inFormat, readIfThere } from '../../protocol/stored.ts'

/** A stored JSON file. One that is empty, cut off, of the wrong shape or unreadable throws an error that names it. */
export function readShaped<T>(path: string, format: number, shape: z.ZodMiniType): T | undefined {
  const text = readText(path)
  if (text === undefined) return undefined
  const value = parseLine(text)
  if (!hasFormat(value, path, format) || !shape.safeParse(value).success) throw damaged(path)
  return value as T
}

export function readText(path: string): string | undefined {
  try {
    return readIfThere(path)
  } catch (error) {
    throw damaged(path, `it cannot be read: ${errnoOf(error)}`)
  }
}

export function parseLine(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** A later format is no damage, and is refused as such. */
export function hasFormat(value: unknown, path: string, format: number): boolean {
  return isDict(value) && typeof value.format === 'number' && Boolean(inFormat(value, path, format))
}

export function damaged(path: string, why = 'it is empty, cut off or of the wrong shape'): NodemendError {
  return new NodemendError('unreadable-file', `stored state is damaged: ${path} (${why})`)
}
