// What a run of doctor has come to, for the terminal and the page.
import { groupBy, unique } from '#lib/data.ts'
import { count } from '#lib/words.ts'
import type { Role } from '#protocol/topology.ts'
import { healthIssues } from '../../drift/issues.ts'
import { hostsIn, type RunEvent } from '../../model/events.ts'
import { isProblem, uncheckedIn, type Scope, type Unchecked } from '../../model/finding.ts'
import { eventsOf } from './attempts.ts'
import { coverageOf, type Coverage } from './coverage.ts'
import { doctorEnding, doubtsIn, type Ending } from './ending.ts'
import { entriesOf, type Entry } from './entries.ts'

const ROLE_WORDS = { 'control-plane': 'control plane', etcd: 'etcd member', worker: 'worker', balancer: 'balancer' }

export interface Diagnosis {
  ending: Ending
  /** "2 errors, 1 host not examined" */
  facts: string
  entries: Entry[]
  coverage: Coverage
  /** The checks that could not be made, by their reason. */
  gaps: Gap[]
}

export interface Gap {
  why: string
  /** It is the fault that kept a whole host from being examined. */
  isHostFault: boolean
  hosts: string[]
  checks: string[]
}

export function diagnosisOf(events: RunEvent[]): Diagnosis {
  const [findings, scope] = [eventsOf(events, 'finding'), eventsOf(events, 'examined')[0]]
  const { hosts: recaps = {}, unverified = [] } = eventsOf(events, 'summary')[0] ?? {}
  const errors = eventsOf(events, 'error').flatMap(({ host, error }) => (host === undefined ? [] : { host, error }))
  const entries = entriesOf(healthIssues(findings, errors))
  const unchecked = uncheckedIn(unverified)
  const hosts = eventsOf(events, 'run')[0]?.hosts ?? []
  const unseen = new Set(hosts.filter((host) => !recaps[host] || recaps[host].failed + recaps[host].unreachable > 0))
  const leftOut = unique([...(scope?.omitted ?? []), ...(scope?.hosts ?? []).flatMap(({ omitted = [] }) => omitted)])
  const amounts = ['error', 'warning', 'note'].map((noun) => ({
    noun,
    amount: entries.filter(({ level }) => level === noun).length,
  }))
  return {
    ending: doctorEnding(recaps, {
      findings: findings.filter(isProblem).length,
      severe: findings.some(({ severity }) => severity === 'error'),
      incomplete: scope?.incomplete,
      faulted: doubtsIn(events).faulted || unseen.size > 0,
    }),
    facts: [
      ...amounts.flatMap(({ noun, amount }) => (amount > 0 ? count(amount, noun) : [])),
      ...(unseen.size > 0 ? [`${count(unseen.size, 'host')} not examined`] : []),
      ...(leftOut.length > 0 ? [`${count(leftOut.length, 'check')} left out`] : []),
    ].join(', '),
    entries,
    coverage: coverageOf(scope?.checks ?? [], hostCoverage(hosts, unchecked, unseen, scope)),
    gaps: gapsOf(unchecked, unseen),
  }
}

/** Earlier releases stored no scope. */
function hostCoverage(hosts: string[], unchecked: Unchecked[], unseen: Set<string>, scope?: Scope) {
  const answered = new Map(scope?.hosts.map((each) => [each.host, each]))
  const gaps = new Map(groupBy(unchecked, ({ host }) => host).map((own) => [own[0]!.host, checksIn(own)]))
  return hosts.map((host) => {
    const { roles, omitted = [] } = answered.get(host) ?? {}
    const notChecked = unique([...(gaps.get(host) ?? []), ...omitted, ...(scope?.omitted ?? [])])
    return { host, role: roles && roleWords(roles), isExamined: !unseen.has(host) && roles?.length !== 0, notChecked }
  })
}

/** Hosts share a gap only if they lack the same checks for the same reason. */
function gapsOf(unchecked: Unchecked[], unseen: Set<string>): Gap[] {
  const own = groupBy(unchecked, ({ host, why }) => `${host} ${why}`).map((same) => {
    const { host, why } = same[0]!
    return { host, gap: { why, isHostFault: unseen.has(host), checks: checksIn(same) } }
  })
  return groupBy(own, ({ gap }) => JSON.stringify(gap)).map((alike) => ({ ...alike[0]!.gap, hosts: hostsIn(alike) }))
}

function checksIn(gaps: Unchecked[]): string[] {
  return unique(gaps.map(({ check }) => check))
}

function roleWords(roles: Role[]): string {
  return roles.map((role) => ROLE_WORDS[role]).join(', ') || 'no part of a cluster'
}
