import { isAbsolute, relative } from 'node:path'
import { formatPlace, type Place } from '#lib/errors.ts'

/** Relative to the current folder, if it is in there. */
export function shortPlace(place: Place): string {
  const near = isAbsolute(place.file) ? relative('.', place.file) : place.file
  return formatPlace({ ...place, file: near.startsWith('..') ? place.file : near })
}
