// The checks. bin/ passes them in, so the controller imports none.
import { once } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import type { Check } from './check.ts'

/** Gives them in order, causes first. */
export let loadChecks: () => Promise<Check[]>

export function registerChecks(load: () => Promise<Check[]>): void {
  loadChecks = once(async () => sortChecks(await load()))
}

/** The user's own, from `--checks`. They come last, since they explain no other check's finding. */
export async function registerOwnChecks(paths: string[] = []): Promise<void> {
  if (paths.length === 0) return
  const [builtIn, { loadOwnChecks }] = await Promise.all([loadChecks(), import('./own-check-file.ts')])
  const all = [...builtIn, ...loadOwnChecks(paths, builtIn)]
  loadChecks = async () => all
}

export function sortChecks(checks: Check[]): Check[] {
  const sorted = new Set<Check>()
  const place = (check: Check, later: string[]) => {
    const { id, after = [], before = [] } = check
    const unknown = [...after, ...before].find((other) => !checks.some((each) => each.id === other))
    if (unknown) throw new NodemendError('bug', `the check ${id} names \`${unknown}\`, which is no check`)
    if (later.includes(id)) throw new NodemendError('bug', `checks form a circle: ${[...later, id].join(' after ')}`)
    if (sorted.has(check)) return
    for (const each of checks) if (after.includes(each.id) || each.before?.includes(id)) place(each, [...later, id])
    sorted.add(check)
  }
  for (const check of checks) place(check, [])
  return [...sorted]
}
