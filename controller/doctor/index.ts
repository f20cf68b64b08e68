import { unique } from '#lib/data.ts'
import { badUsage, isLostHost, type ErrorData } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { listKnownBackups } from '../backups/folders.ts'
import { requireHosts } from '../inventory/index.ts'
import type { Certificate } from '../model/drift.ts'
import type { Recap } from '../model/events.ts'
import type { Finding, Scope, Unchecked } from '../model/finding.ts'
import { aliasesOf } from '../run/aliases.ts'
import { emptyRecap } from '../run/executor/state.ts'
import { hostScope } from '../run/executor/variables.ts'
import { rememberSecretsOf } from '../run/masking.ts'
import type { Reading } from '../run/read-hosts.ts'
import { mask } from '../secrets/index.ts'
import type { Check } from './check.ts'
import { collectFacts, wordsOf } from './collect-facts.ts'
import { evaluate } from './evaluate.ts'
import { ownRuns } from './own-runs.ts'
import { loadChecks } from './registry.ts'

export interface DoctorOptions extends Reading {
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
  certificates: Certificate[]
  /** `ok` counts the checks that were made in full, and `skipped` the others. */
  hosts: Record<string, Recap>
  /** Why a host could not be examined. */
  errors: { host: string; error: ErrorData }[]
}

const SILENCER = 'nodemend_doctor_skip'

/** Stores no run. The operator hears only of the connections: their progress, warnings and questions. */
export async function diagnose(given: DoctorOptions): Promise<Diagnosis> {
  const { settings } = given
  rememberSecretsOf(settings)
  const [all, checks] = [await loadChecks(), await checksByHost(given)]
  const chosen = unique([...checks.values()].flat())
  const runs = ownRuns(new Date())
  const facts = unique(all.flatMap(({ id, needs, uses = [] }) => (chosen.includes(id) ? [...needs, ...uses] : [])))
  const { nodes, errors } = await collectFacts(given, [...checks.keys()], facts)

  const flags = given.flags ?? settings.inventory.flatMap((source) => ['-i', source])
  const lost = errors
    .filter(({ error }) => isLostHost(error))
    .map(({ host, error }) => ({ host, aliases: aliasesOf(given, host), silent: error.code === 'unreachable' }))
  const invocation = { flags, limit: settings.limit }
  const applies = ({ id }: Check, host: string) => checks.get(host)!.includes(id)
  const { findings, unchecked } = evaluate(all, nodes, applies, invocation, { lost, runs, backups: listKnownBackups })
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
export async function checksByHost(given: Omit<DoctorOptions, 'io'>): Promise<Map<string, string[]>> {
  const { inventory, settings, only = [], skip = [] } = given
  const known = (await loadChecks()).map(({ id }) => id)
  requireIds([...only, ...skip], known, 'There is no check named')
  const chosen = known.filter((id) => (only.length === 0 || only.includes(id)) && !skip.includes(id))
  if (chosen.length === 0) throw badUsage('No check is left to make.', 'Skip fewer.')
  return new Map(
    requireHosts(inventory, settings.limit ?? 'all').map((host) => {
      const silenced = wordsOf(hostScope(given, host).get(SILENCER))
      requireIds(silenced, known, `${SILENCER} of ${host} names no check with`)
      return [host, chosen.filter((id) => !silenced.includes(id))]
    }),
  )
}

function requireIds(ids: string[], known: string[], complaint: string): void {
  const unknown = ids.find((id) => !known.includes(id))
  if (unknown === undefined) return
  throw badUsage(`${complaint} \`${unknown}\`.`, didYouMean(unknown, known))
}
