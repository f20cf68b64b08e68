import { isError } from '../../protocol/errors.ts'
import { CHECK_IDS, checksByHost, diagnose, isProblem, type Diagnosis } from '../doctor/index.ts'
import type { Inventory } from '../inventory/index.ts'
import { groupBy } from '../report/text.ts'
import { faultIssue, findingIssue, keyOf, unfinishedIssue } from './issues.ts'
import { addToRecap, type Look } from './look.ts'
import type { Issue, Survey } from './model.ts'

export async function surveyHealth(inventory: Inventory, look: Look): Promise<Survey> {
  const { settings, operator, overdue } = look
  const wanted = [...checksByHost({ inventory, settings })]
  const checks = CHECK_IDS.map((name) => ({
    name,
    hosts: wanted.filter(([, ids]) => ids.includes(name)).map(([host]) => host),
  }))
  const examination = diagnose({ inventory, settings, operator, signal: operator.interrupt }).catch(
    (error: unknown) => {
      if (!isError(error, 'interrupted')) throw error
    },
  )
  const diagnosis = await Promise.race([examination, overdue])
  if (!diagnosis) {
    const issues = wanted.map(([host]) => unfinishedIssue(host, undefined, 'the deadline passed'))
    return { checks, issues, certificates: [] }
  }
  const { findings, unchecked, errors, certificates, hosts } = diagnosis
  for (const [host, recap] of Object.entries(hosts)) addToRecap(look, host, recap)
  const issues = [
    ...errors.map(({ host, error }) => faultIssue(host, error)),
    ...findings.filter(isProblem).map(findingIssue),
    ...doubts(diagnosis),
  ]
  const isMade = (host: string, name: string) => !unchecked.some((gap) => gap.host === host && gap.check === name)
  const made = checks.map(({ name, hosts: all }) => ({ name, hosts: all.filter((host) => isMade(host, name)) }))
  return { checks: made, issues, certificates }
}

/** What could not be checked, less what never can be from here: that is out of scope, not unknown. */
function doubts({ unchecked, errors }: Diagnosis): Issue[] {
  const faulty = new Set(errors.map(({ host }) => host))
  const outOfScope = (why: string) =>
    why.includes('nodemend_root') || (faulty.size === 0 && why === 'no control plane was examined')
  const open = unchecked.filter(({ host, why, incomplete }) => incomplete || (!faulty.has(host) && !outOfScope(why)))
  const placeOf = ({ host, check, why }: (typeof open)[number]) =>
    why.startsWith('it is not a node') ? { host } : { host, check }
  return groupBy(open, (each) => keyOf(placeOf(each))).map((group) => {
    const place = placeOf(group[0]!)
    const detail = [...new Set(group.map(({ why }) => why))].join('\n')
    const issue = { ...place, detail, blinding: true }
    return group.some(({ incomplete }) => incomplete)
      ? { ...issue, key: keyOf(place, 'incomplete'), kind: 'failed', title: 'is incomplete: it crashed or timed out' }
      : { ...issue, key: keyOf(place, 'unchecked'), kind: 'unknown', title: 'could not be checked' }
  })
}
