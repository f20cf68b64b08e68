// What is wrong with a file that can be used all the same. A file may be read many times, and each warning is given once.
import type { NodemendError } from '#lib/errors.ts'
import { shortPlace } from './short-place.ts'

const given = new Set<string>()
let listener: ((message: string) => void) | undefined

export function onFileWarning(listen: typeof listener): void {
  listener = listen
  given.clear()
}

export function warnOfFile({ message, place, hint }: Pick<NodemendError, 'message' | 'place' | 'hint'>): void {
  const text = [message, place && `at ${shortPlace(place)}`, hint && `→ ${hint}`].filter(Boolean).join('\n')
  if (!given.has(text)) listener?.(text)
  given.add(text)
}
