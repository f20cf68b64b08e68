// Which checks are made on which host.
import { badUsage } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { requireHosts } from '../inventory/index.ts'
import { hostScope } from '../run/executor/variables.ts'
import type { Reading } from '../run/read-hosts.ts'
import type { Check } from './check.ts'
import { wordsOf } from './collect-facts.ts'
import type { ExaminedHost } from './recording.ts'

/** Ids of checks. */
export interface Selection {
  only?: string[]
  skip?: string[]
}

const SILENCER = 'nodemend_doctor_skip'

export function chooseChecks(checks: Check[], { only = [], skip = [] }: Selection): Check[] {
  requireIds([...only, ...skip], checks, 'There is no check named')
  const chosen = checks.filter(({ id }) => (only.length === 0 || only.includes(id)) && !skip.includes(id))
  if (chosen.length === 0) throw badUsage('No check is left to make.', 'Skip fewer.')
  return chosen
}

export function chooseHosts(given: Omit<Reading, 'io'>, checks: Check[]): ExaminedHost[] {
  return requireHosts(given.inventory, given.settings.limit ?? 'all').map((host) => {
    const silenced = wordsOf(hostScope(given, host).get(SILENCER))
    requireIds(silenced, checks, `${SILENCER} of ${host} names no check with`)
    return { host, silenced }
  })
}

/** The ids of each host's checks. */
export function assignChecks(hosts: ExaminedHost[], chosen: Check[]): Map<string, string[]> {
  const ids = chosen.map(({ id }) => id)
  return new Map(hosts.map(({ host, silenced }) => [host, ids.filter((id) => !silenced.includes(id))]))
}

function requireIds(ids: string[], checks: Check[], complaint: string): void {
  const known = checks.map(({ id }) => id)
  const unknown = ids.find((id) => !known.includes(id))
  if (unknown === undefined) return
  throw badUsage(`${complaint} \`${unknown}\`.`, didYouMean(unknown, known))
}
