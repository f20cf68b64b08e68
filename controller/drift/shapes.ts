import * as z from 'zod/mini'
import { isDict } from '#lib/data.ts'
import { KINDS, STATUSES, type Point, type Status } from '../model/drift.ts'
import { optionalText, text, texts } from '../model/shapes.ts'

// What the readers of drift's stored files rely on.

const time = text.check(z.refine((value) => !Number.isNaN(Date.parse(value))))

const change = z.object({ summary: text, diff: z.optional(z.object({ label: text, before: text, after: text })) })
const issues = z.array(
  z.object({
    key: text,
    kind: z.enum(KINDS),
    host: text,
    title: text,
    since: time,
    check: optionalText,
    detail: optionalText,
    hint: optionalText,
    fix: optionalText,
    severity: z.optional(z.enum(['error', 'warning', 'note'])),
    symptoms: z.optional(texts),
    changes: z.optional(z.array(change)),
  }),
)

export const TOLD = z.object({ issues })

export const LATEST = z.object({
  verdict: z.object({
    watch: text,
    title: text,
    run: text,
    time,
    milliseconds: z.number(),
    status: z.enum(STATUSES),
    hosts: texts,
    checks: z.array(z.object({ name: text, hosts: texts })),
    issues,
    resolved: issues,
    uncompared: z.optional(z.array(z.object({ what: text, hint: optionalText, hosts: texts }))),
    certificates: z.array(z.object({ host: text, path: text, notBefore: time, notAfter: time })),
  }),
})

/** By hand, since the overview reads 10,000 of them. */
export function isPoint(value: unknown): value is Point {
  if (!isDict(value) || !isDict(value.counts) || typeof value.time !== 'string') return false
  return typeof value.run === 'string' && /^[\w-]+$/.test(value.run) && STATUSES.includes(value.status as Status)
}
