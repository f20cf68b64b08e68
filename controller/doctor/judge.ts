// The half of a diagnosis that is a pure function of a recording.
import { groupBy, unique } from '#lib/data.ts'
import { isLostHost, type ErrorData } from '#lib/errors.ts'
import type { Certificate } from '../model/drift.ts'
import type { Recap } from '../model/events.ts'
import type { Finding, Scope, Unchecked } from '../model/finding.ts'
import { emptyRecap } from '../run/executor/state.ts'
import { mask } from '../secrets/index.ts'
import type { Check, NodeFacts } from './check.ts'
import { evaluate } from './evaluate.ts'
import { isOwn, type ExaminedNode } from './own-check.ts'
import type { Recording } from './recording.ts'
import { assignChecks } from './selection.ts'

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

/** `all` has the checks that were not chosen too. */
export function judge(recording: Recording, chosen: Check[], all = chosen): Diagnosis {
  const { nodes, invocation, backups } = recording
  const checks = assignChecks(recording.hosts, chosen)
  const lost = recording.errors
    .filter(({ error }) => isLostHost(error))
    .map(({ host, error, aliases }) => ({ host, aliases, silent: error.code === 'unreachable' }))
  const runs = new Map(Object.entries(recording.runs))
  const applies = ({ id }: Check, host: string) => checks.get(host)!.includes(id)
  const hasFacts = ({ needs }: Check) => needs.every((fact) => recording.asked.includes(fact))
  const { findings, unchecked } = evaluate(chosen.filter(hasFacts), nodes, applies, invocation, {
    lost,
    runs: { isAlive: (run) => runs.get(run) },
    backups: () => backups,
  })
  unchecked.push(...nodes.flatMap((node) => ownGapsOf(node, checks.get(node.host)!)))
  // A newer check may also look for more in an old fact, so its silence proves nothing.
  const unrecorded = chosen.filter((check) => !hasFacts(check) || !recording.checks.includes(check.id))
  for (const { host } of nodes) {
    const gaps = unrecorded.filter((check) => applies(check, host))
    unchecked.push(...gaps.map(({ id }) => ({ host, check: id, why: 'the bundle was made without this check' })))
  }
  const made = unique([...checks.values()].flat())
  const scope = {
    checks: made,
    // A bundle does not know of a user's check that was never made, and must give the same report.
    omitted: all.filter((check) => !made.includes(check.id) && !isOwn(check)).map(({ id }) => id),
    hosts: nodes.map(({ host, role, roles }) => ({
      host,
      // A host with only a VIP has no role but its main one.
      roles: role === 'none' ? [] : unique([role, ...roles]),
      omitted: made.filter((id) => !checks.get(host)!.includes(id)),
    })),
    incomplete: unchecked.some(({ incomplete }) => incomplete),
  }
  const errors = recording.errors.map(({ host, error }) => ({ host, error }))
  const hosts = recapsOf(checks, unchecked, errors)
  for (const { host, error } of errors)
    unchecked.push(...checks.get(host)!.map((check) => ({ host, check, why: error.message })))
  const certificates = nodes.flatMap(certificatesOf)
  return { findings: mask(findings), unchecked: mask(unchecked), scope, certificates, hosts, errors }
}

function ownGapsOf({ host, verdicts = {} }: ExaminedNode, ids: string[]): Unchecked[] {
  return Object.entries(verdicts).flatMap(([check, { gap }]) =>
    gap && ids.includes(check) ? { host, check, ...gap } : [],
  )
}

function recapsOf(checks: Map<string, string[]>, unchecked: Unchecked[], errors: Diagnosis['errors']) {
  const errorOf = new Map(errors.map(({ host, error }) => [host, error]))
  const gapsOf = new Map(groupBy(unchecked, ({ host }) => host).map((gaps) => [gaps[0]!.host, gaps]))
  return Object.fromEntries(
    [...checks].map(([host, ids]): [string, Recap] => {
      const error = errorOf.get(host)
      if (error) return [host, { ...emptyRecap(), [isLostHost(error) ? 'unreachable' : 'failed']: 1 }]
      const skipped = new Set(gapsOf.get(host)?.map(({ check }) => check)).size
      return [host, { ...emptyRecap(), ok: ids.length - skipped, skipped }]
    }),
  )
}

function certificatesOf({ host, pki }: NodeFacts): Certificate[] {
  return (pki?.certificates ?? []).map(({ path, notBefore, notAfter }) => {
    return { host, path, notBefore: new Date(notBefore).toJSON(), notAfter: new Date(notAfter).toJSON() }
  })
}
