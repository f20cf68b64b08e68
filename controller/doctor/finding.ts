import type { Role } from '../../protocol/topology.ts'

/** Causes come before what they can bring about. */
export const CHECK_IDS = [
  'stray-manifest',
  'stale-address',
  'pki-mismatch',
  'cert-expiry',
  'cert-san',
  'proxy-env',
  'stale-token',
  'cni-conflict',
  'node-prereqs',
  'kernel-pending',
  'pending-restart',
  'etcd-members',
  'control-plane-health',
  'webhook',
  'left-behind',
] as const

export type CheckId = (typeof CHECK_IDS)[number]

export interface Finding {
  /** The same from one check to the next, for as long as the fault lasts. */
  key: string
  check: CheckId
  /** A note needs no action, and does not count for the exit status. */
  severity: 'error' | 'warning' | 'note'
  host: string
  /** The cause. Hosts with the same fault have the same message. */
  message: string
  evidence: string[]
  /** What an operator sees of it. */
  symptoms: string[]
  /** The command that mends it. */
  fix?: string
  /** That command as data, if it is a bundled repair. */
  repair?: Repair
  /** What to do where no command does it all. */
  advice?: string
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
  check: CheckId
  why: string
  /** It crashed or timed out, as opposed to needing something that is not there. */
  incomplete?: boolean
}

/** What a diagnosis covered. */
export interface Scope {
  checks: CheckId[]
  /** What each host that answered was taken for. */
  hosts: { host: string; roles: Role[] }[]
  /** Some check crashed or timed out. */
  incomplete: boolean
}

export function isProblem({ severity }: Pick<Finding, 'severity'>): boolean {
  return severity !== 'note'
}

export function gravity({ severity }: Pick<Finding, 'severity'>): number {
  return ['note', 'warning', 'error'].indexOf(severity)
}
