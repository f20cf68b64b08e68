// The shapes that agents' replies and stored runs have in common.
import * as z from 'zod/mini'
import { isDict, type Dict } from '#lib/data.ts'
import type { ErrorData } from '#lib/errors.ts'
import type { Parse } from '#lib/stored.ts'
import type { ChangeReport } from '#protocol/change.ts'

export const text = z.string()
export const texts = z.array(text)
export const dict = z.custom<Dict>(isDict)
export const optionalText = z.optional(text)
export const optionalFlag = z.optional(z.boolean())

// A kind or a code may be any text: masking may have replaced it, and a later release may add one.

export const errorData = z.looseObject({
  code: text,
  message: text,
  hint: optionalText,
}) as z.ZodMiniType as z.ZodMiniType<ErrorData>

export const changeReports = z.array(
  z.looseObject({
    kind: text,
    summary: text,
    why: optionalText,
    diff: z.optional(z.looseObject({ label: text, before: text, after: text })),
  }),
) as z.ZodMiniType as z.ZodMiniType<ChangeReport[]>

/** The parser gives the value as it was stored, so the fields that the schema does not name survive a rewrite. */
export function parserFor<T>(schema: z.ZodMiniType<T>): Parse<T> {
  return (value) => (z.safeParse(schema, value).success ? (value as T) : undefined)
}
