// What a drift check has come to, for the terminal and the pages.
import { unique } from '#lib/data.ts'
import { countsOf, describeCounts, describeHosts } from '../../drift/report.ts'
import { isSevere, type DriftReport, type StandingIssue } from '../../model/drift.ts'
import { hostsIn } from '../../model/events.ts'
import { coverageOf, type Coverage } from './coverage.ts'
import { driftEnding } from './ending.ts'
import { entriesOf } from './entries.ts'

export function verdictOf(report: DriftReport) {
  const entries = entriesOf(report.issues)
  const causes = entries.filter(({ issues }) => issues[0]!.severity).length
  return {
    ending: driftEnding(report.status, isSevere(report)),
    facts: describeCounts(countsOf(report.issues), causes),
    hosts: describeHosts(report),
    entries,
  }
}

/** A report lists the checks that it set out to make, also where something kept them from looking. */
export function verdictCoverage({ hosts, checks, issues }: DriftReport): Coverage {
  const blind = new Set(issues.filter(({ blinding }) => blinding).map(({ host, check = '' }) => `${host} ${check}`))
  const covered = checks.map(({ name, hosts: own }) => ({ name, hosts: new Set(own) }))
  const each = unique([...hosts, ...hostsIn(issues)]).map((host) => {
    const lacking = covered.filter((check) => !check.hosts.has(host) || blind.has(`${host} ${check.name}`))
    const isExamined = !blind.has(`${host} `) && lacking.length < checks.length
    return { host, isExamined, notChecked: lacking.map(({ name }) => name) }
  })
  const names = checks.map(({ name }) => name)
  return coverageOf(names, each)
}

export function resolution({ kind, title }: StandingIssue): string {
  return kind === 'unreachable' ? 'reachable again' : `resolved: ${title}`
}
