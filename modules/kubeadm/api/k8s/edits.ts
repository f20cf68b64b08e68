import { isDeepStrictEqual } from 'node:util'
import { fieldAt } from '#agent/formats/fields.ts'
import { isDict } from '#lib/data.ts'
import type { FieldEdit } from '#protocol/change.ts'

/** The server or a controller sets these whatever is written. */
const NOT_OURS = [
  'status',
  ...['resourceVersion', 'generation', 'managedFields'].map((name) => `metadata.${name}`),
  'metadata.annotations.deployment.kubernetes.io/revision',
  'metadata.annotations.deprecated.daemonset.template.generation',
]
/** Others add entries to these, so they are edited entry by entry even where one side has none. */
const SHARED = ['metadata.labels', 'metadata.annotations', 'data']

/** The fields in which two versions of an object differ. A list is one field, since its items may move. */
export function editsBetween(from: unknown, to: unknown, at: string[] = []): FieldEdit[] {
  const field = at.join('.')
  if (NOT_OURS.includes(field) || isDeepStrictEqual(from, to)) return []
  const [before, after] = SHARED.includes(field) ? [from ?? {}, to ?? {}] : [from, to]
  if (!isDict(before) || !isDict(after)) return [{ at, from, to }]
  return Object.keys({ ...before, ...after }).flatMap((key) =>
    editsBetween(fieldAt(before, [key]), fieldAt(after, [key]), [...at, key]),
  )
}
