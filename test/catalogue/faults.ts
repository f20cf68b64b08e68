// The files in faults/. README.md describes them.
import { readdirSync, readFileSync } from 'node:fs'
import { load } from 'js-yaml'
import { z } from 'zod'

const FOLDER = new URL('faults/', import.meta.url)

const byHost = z.record(z.string(), z.string())
const told = { about: z.string(), source: z.url().optional() }
const expected = {
  ...told,
  cause: z.strictObject({ check: z.string(), host: z.string().optional(), says: z.string() }),
  repair: z.string().optional(),
}
const PLANTED = z.strictObject({
  ...expected,
  lab: z.enum(['single', 'ha', 'spray', 'vip']).default('single'),
  plant: z.array(byHost),
  shows: byHost,
  undo: z.array(byHost),
})
const RECORDED = z.strictObject({ ...expected, facts: z.record(z.string(), z.record(z.string(), z.unknown())) })
const SEVERAL = z.strictObject({ ...told, together: z.array(z.string()).min(2) })

export const NAMES = readdirSync(FOLDER).map((file) => file.replace(/\.yml$/, ''))

/** A fault is a list of `parts`, which are present at once. It has no `lab` if it is tried on a bundle. */
export function readFault(name: string) {
  const data = load(readFileSync(new URL(`${name}.yml`, FOLDER), 'utf8')) as object
  const parsed = ('together' in data ? SEVERAL : 'facts' in data ? RECORDED : PLANTED).safeParse(data)
  if (!parsed.success) throw new Error(`${name}.yml:\n${z.prettifyError(parsed.error)}`)
  const parts = parsed.data.together?.flatMap((each) => readFault(each).parts) ?? [parsed.data]
  return { name, lab: parts[0].lab, parts }
}
