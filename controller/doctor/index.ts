import { NodemendError, type ErrorData } from '../../protocol/errors.ts'
import { didYouMean } from '../../protocol/suggest.ts'
import type { Recap } from '../events.ts'
import { requireHosts } from '../inventory/index.ts'
import { isLostHost } from '../run/perform.ts'
import { rememberSecretsOf } from '../run/masking.ts'
import type { Reading } from '../run/read-hosts.ts'
import { emptyRecap } from '../run/state.ts'
import { hostScope } from '../run/variables.ts'
import { mask } from '../secrets.ts'
import { aliasesOf } from '../topology/aliases.ts'
import { unique } from './check.ts'
import { CHECKS } from './checks/index.ts'
import { CHECK_IDS, type CheckId, type Finding, type Scope, type Unchecked } from './finding.ts'
import { judge } from './judge.ts'
import { ownRuns } from './own-runs.ts'
import { examine, wordsOf } from './survey.ts'

export { CHECK_IDS, isProblem, type CheckId, type Finding, type Unchecked } from './finding.ts'

export interface Examination extends Reading {
  /** Ids of checks. */
  only?: string[]
  skip?: string[]
  /** The flags for the printed commands. By default they name the inventory. */
  flags?: string[]
}

export interface Diagnosis {
  findings: Finding[]
  unchecked: Unchecked[]
  scope: Scope
  /** Times are in ISO 8601. */
  certificates: { host: string; path: string; notBefore: string; notAfter: string }[]
  /** `ok` counts the checks that were made in full, and `skipped` the others. */
  hosts: Record<string, Recap>
  /** Why a host could not be examined. */
  errors: { host: string; error: ErrorData }[]
}

const SILENCER = 'nodemend_doctor_skip'

/** Stores no run. The operator hears only of the connections: their progress, warnings and questions. */
export async function diagnose(given: Examination): Promise<Diagnosis> {
  const { settings } = given
  rememberSecretsOf(settings)
  const checks = checksByHost(given)
  const chosen = unique([...checks.values()].flat())
  const runs = ownRuns(new Date())
  const sections = unique(chosen.map((id) => CHECKS[id]).flatMap(({ needs, uses = [] }) => [...needs, ...uses]))
  const { nodes, errors } = await examine(given, [...checks.keys()], sections)

  const flags = given.flags ?? settings.inventory.flatMap((source) => ['-i', source])
  const lost = errors
    .filter(({ error }) => isLostHost(error))
    .map(({ host, error }) => ({ host, aliases: aliasesOf(given, host), silent: error.code === 'unreachable' }))
  const invocation = { flags, limit: settings.limit }
  const { findings, unchecked } = judge(nodes, (host) => checks.get(host)!, invocation, { lost, runs })
  const scope = {
    checks: chosen,
    // A host with only a VIP has no role but its main one.
    hosts: nodes.map(({ host, role, roles }) => ({ host, roles: role === 'none' ? [] : unique([role, ...roles]) })),
    incomplete: unchecked.some(({ incomplete }) => incomplete),
  }
  const hosts = Object.fromEntries(
    [...checks].map(([host, ids]): [string, Recap] => {
      const error = errors.find((each) => each.host === host)?.error
      if (error) return [host, { ...emptyRecap(), [isLostHost(error) ? 'unreachable' : 'failed']: 1 }]
      const skipped = unique(unchecked.filter((each) => each.host === host).map(({ check }) => check)).length
      return [host, { ...emptyRecap(), ok: ids.length - skipped, skipped }]
    }),
  )
  for (const { host, error } of errors)
    unchecked.push(...checks.get(host)!.map((check) => ({ host, check, why: error.message })))
  const certificates = nodes.flatMap(({ host, pki }) =>
    (pki?.certificates ?? []).map(({ path, notBefore, notAfter }) => {
      return { host, path, notBefore: new Date(notBefore).toJSON(), notAfter: new Date(notAfter).toJSON() }
    }),
  )
  return { findings: mask(findings), unchecked: mask(unchecked), scope, certificates, hosts, errors }
}

/** The hosts to examine, each with its checks. Invalid input throws here, before any is contacted. */
export function checksByHost(given: Omit<Examination, 'operator'>): Map<string, CheckId[]> {
  const { inventory, settings, only = [], skip = [] } = given
  requireIds([...only, ...skip], 'There is no check named')
  const chosen = CHECK_IDS.filter((id) => (only.length === 0 || only.includes(id)) && !skip.includes(id))
  if (chosen.length === 0) throw new NodemendError('usage', 'No check is left to make.', { hint: 'Skip fewer.' })
  return new Map(
    requireHosts(inventory, settings.limit ?? 'all').map((host) => {
      const silenced = wordsOf(hostScope(given, host).get(SILENCER))
      requireIds(silenced, `${SILENCER} of ${host} names no check with`)
      return [host, chosen.filter((id) => !silenced.includes(id))]
    }),
  )
}

function requireIds(ids: string[], complaint: string): void {
  const unknown = ids.find((id) => !Object.hasOwn(CHECKS, id))
  if (unknown === undefined) return
  throw new NodemendError('usage', `${complaint} \`${unknown}\`.`, { hint: didYouMean(unknown, [...CHECK_IDS]) })
}
