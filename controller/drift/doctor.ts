import { groupBy } from '#lib/data.ts'
import { isError } from '#lib/errors.ts'
import { checksByHost, diagnose, type Diagnosis } from '../doctor/index.ts'
import { loadChecks } from '../doctor/registry.ts'
import type { Inventory } from '../inventory/index.ts'
import { keyOf, type DriftScan, type Issue } from '../model/drift.ts'
import { isProblem, type Unchecked } from '../model/finding.ts'
import { addToRecap, type DriftContext } from './context.ts'
import { healthIssues, unfinishedIssue } from './issues.ts'

export async function scanHealth(inventory: Inventory, context: DriftContext, flags?: string[]): Promise<DriftScan> {
  const { settings, io, overdue } = context
  const wanted = [...(await checksByHost({ inventory, settings }))]
  const checks = (await loadChecks()).map(({ id: name }) => ({
    name,
    hosts: wanted.filter(([, ids]) => ids.includes(name)).map(([host]) => host),
  }))
  const examination = diagnose({ inventory, settings, io, flags, signal: io.interrupt }).catch((error: unknown) => {
    if (!isError(error, 'interrupted')) throw error
  })
  const diagnosis = await Promise.race([examination, overdue])
  if (!diagnosis) {
    const issues = wanted.map(([host]) => unfinishedIssue(host, undefined, 'the deadline passed'))
    return { checks, issues, certificates: [] }
  }
  const { findings, unchecked, errors, certificates, hosts } = diagnosis
  for (const [host, recap] of Object.entries(hosts)) addToRecap(context, host, recap)
  for (const { host } of errors) context.unread.add(host)
  const issues = [...healthIssues(findings.filter(isProblem), errors), ...unknowns(diagnosis)]
  const gaps = new Set(unchecked.map(({ host, check }) => `${host} ${check}`))
  const isMade = (host: string, name: string) => !gaps.has(`${host} ${name}`)
  const made = checks.map(({ name, hosts: all }) => ({ name, hosts: all.filter((host) => isMade(host, name)) }))
  return { checks: made, issues, certificates }
}

/** What could not be checked, less what never can be from here: that is out of scope, not unknown. */
function unknowns({ unchecked, errors }: Diagnosis): Issue[] {
  const faulty = new Set(errors.map(({ host }) => host))
  const outOfScope = ({ lacks }: Unchecked) => lacks === 'live-host' || (faulty.size === 0 && lacks === 'control-plane')
  const open = unchecked.filter((gap) => gap.incomplete || (!faulty.has(gap.host) && !outOfScope(gap)))
  const placeOf = ({ host, check, lacks }: Unchecked) => (lacks === 'role' ? { host } : { host, check })
  return groupBy(open, (each) => keyOf(placeOf(each))).map((group) => {
    const place = placeOf(group[0]!)
    const detail = [...new Set(group.map(({ why }) => why))].join('\n')
    const issue = { ...place, detail, blinding: true }
    return group.some(({ incomplete }) => incomplete)
      ? { ...issue, key: keyOf(place, 'incomplete'), kind: 'failed', title: 'is incomplete: it crashed or timed out' }
      : { ...issue, key: keyOf(place, 'unchecked'), kind: 'unknown', title: 'could not be checked' }
  })
}
