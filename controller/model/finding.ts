import type { Role } from '#protocol/topology.ts'

export interface Finding {
  /** The same from one check to the next, for as long as the fault lasts. */
  key: string
  check: string
  /** A note needs no action, and does not count for the exit status. */
  severity: 'error' | 'warning' | 'note'
  host: string
  /** The cause. Hosts with the same fault have the same message. */
  message: string
  evidence: string[]
  /** What an operator sees of it. */
  symptoms: string[]
  /** The command that repairs it. */
  fix?: string
  /** That command as data, if it is a bundled repair. */
  repair?: Repair
  /** What to do where no command does it all. */
  advice?: string
  /** Its command does nothing but restart a service. */
  onlyRestarts?: boolean
  /** The process that is older than its files, if that is the fault. */
  pendingRestart?: 'kubelet' | 'static-pod'
  /** The key of the finding that this one follows from. */
  causedBy?: string
}

export interface Repair {
  playbook: string
  vars?: Record<string, string>
  /** Absent for a repair that needs the whole cluster. */
  hosts?: string[]
}

export interface Unchecked {
  host: string
  check: string
  why: string
  /** It crashed or timed out, as opposed to needing something that is not there. */
  incomplete?: boolean
  /** What it lacks, where that is a matter of how doctor was called. */
  lacks?: 'live-host' | 'control-plane' | 'role'
}

/** What a diagnosis covered. */
export interface Scope {
  checks: string[]
  /** The checks that were asked for on no host. */
  omitted?: string[]
  /** What each host that answered was taken for, and the checks that the inventory turns off there. */
  hosts: { host: string; roles: Role[]; omitted?: string[] }[]
  /** Some check crashed or timed out. */
  incomplete: boolean
}

export function isProblem({ severity }: Pick<Finding, 'severity'>): boolean {
  return severity !== 'note'
}

export function severityRank({ severity }: Pick<Finding, 'severity'>): number {
  return ['note', 'warning', 'error'].indexOf(severity)
}

/** The checks that a doctor run did not make. A run that an earlier version stored has only `what`. */
export function uncheckedIn(unverified: (Partial<Unchecked> & { host: string; what: string })[]): Unchecked[] {
  return unverified.map(({ host, what, check = what.split(':')[0]!, why = what.slice(check.length + 2) }) => ({
    host,
    check,
    why,
  }))
}
