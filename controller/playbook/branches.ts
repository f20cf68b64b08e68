import type { Fields } from './fields.ts'
import { inBranch } from './problems.ts'
import { asConditions } from './readers.ts'

/** Loads a task, a block, a role or an import. With a `when` or the tag `never`, a run may not come to what is in it. */
export function loadEntry<T>(fields: Fields, load: () => T): T {
  const [when, tags] = ['when', 'tags'].map((name) =>
    fields.left.find(({ key, value }) => key === name && value !== null),
  )
  // The conditions themselves are evaluated either way.
  if (when) asConditions(when)
  return inBranch(load, when !== undefined || /\bnever\b/.test(JSON.stringify(tags?.value ?? '')))
}
