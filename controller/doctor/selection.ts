// Which checks are made on which host.
import { distance } from 'fastest-levenshtein'
import { unique } from '#lib/data.ts'
import { badUsage, NodemendError } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { listSome } from '#lib/words.ts'
import { requireHosts, type Inventory } from '../inventory/index.ts'
import { literalNameOf, splitPattern } from '../files/host-patterns.ts'
import { at } from '../playbook/fields.ts'
import { hostScope } from '../run/executor/variables.ts'
import type { Reading } from '../run/read-hosts.ts'
import type { Check } from './check.ts'
import { wordsOf } from './collect-facts.ts'
import { isOwn, type OwnCheck } from './own-check.ts'
import type { ExaminedHost } from './recording.ts'

/** Ids of checks. */
export interface Selection {
  only?: string[]
  skip?: string[]
}

const SILENCER = 'nodemend_doctor_skip'
const MOST_SLIPS = 2

export function chooseChecks(checks: Check[], { only = [], skip = [] }: Selection): Check[] {
  requireIds([...only, ...skip], checks, 'There is no check named')
  const chosen = checks.filter(({ id }) => (only.length === 0 || only.includes(id)) && !skip.includes(id))
  if (chosen.length === 0) throw badUsage('No check is left to make.', 'Skip fewer.')
  return chosen
}

export function chooseHosts(given: Omit<Reading, 'io'>, checks: Check[]): ExaminedHost[] {
  const outsideOf = outsiders(given.inventory, checks.filter(isOwn))
  return requireHosts(given.inventory, given.settings.limit ?? 'all').map((host) => {
    const silenced = wordsOf(hostScope(given, host).get(SILENCER))
    // Any other may be one of the user's own, whose file was not given this time.
    const mistyped = silenced.filter((id) => checks.some((check) => distance(id, check.id) <= MOST_SLIPS))
    requireIds(mistyped, checks, `${SILENCER} of ${host} names no check with`)
    return { host, silenced, outside: outsideOf(host) }
  })
}

/** A warning, where the inventory turns off checks that there are not. */
export function straySilencers(hosts: ExaminedHost[], checks: Check[]): string | undefined {
  const ids = unique(hosts.flatMap(({ silenced }) => silenced)).filter((id) => !checks.some((check) => check.id === id))
  if (ids.length === 0) return undefined
  return `${SILENCER} names no check with ${listSome(ids)}. For a check of your own, add --checks FILE.`
}

/** Gives the checks that are not for a host. A group may be empty, but a mistyped one would pass unseen. */
export function outsiders(inventory: Inventory, checks: OwnCheck[]): (host: string) => string[] {
  const names = [...inventory.groupNames(), ...inventory.hostNames]
  const limited = checks.flatMap(({ id, written: { hosts } }) => {
    if (!hosts) return []
    return at(hosts.place, () => {
      const terms = splitPattern(hosts.pattern)
      const unknown = terms.map(literalNameOf).find((name) => name && !names.includes(name))
      if (unknown === undefined) return { id, hosts: new Set(inventory.selectTerms(terms)) }
      const hint = `${didYouMean(unknown, names)} To choose hosts by what they run, use \`role\`.`
      throw new NodemendError('no-hosts', `No host or group is named \`${unknown}\`.`, { hint })
    })
  })
  return (host) => limited.filter(({ hosts }) => !hosts.has(host)).map(({ id }) => id)
}

/** The ids of each host's checks. */
export function assignChecks(hosts: ExaminedHost[], chosen: Check[]): Map<string, string[]> {
  const ids = chosen.map(({ id }) => id)
  const idsOf = ({ silenced, outside }: ExaminedHost) =>
    ids.filter((id) => !silenced.includes(id) && !outside.includes(id))
  return new Map(hosts.map((each) => [each.host, idsOf(each)]))
}

function requireIds(ids: string[], checks: Check[], complaint: string): void {
  const known = checks.map(({ id }) => id)
  const unknown = ids.find((id) => !known.includes(id))
  if (unknown === undefined) return
  throw badUsage(`${complaint} \`${unknown}\`.`, didYouMean(unknown, known))
}
