import { sha256 } from '#lib/data.ts'
import type { ChangeReport } from '#protocol/change.ts'
import type { Finding } from './finding.ts'

/** Worst first. A check's status is the kind of its worst issue. */
export const KINDS = ['failed', 'unreachable', 'drift', 'finding', 'unknown'] as const

export type Kind = (typeof KINDS)[number]
/** `partial` is a check that found nothing wrong, but had no baseline, or a playbook that only prints. */
export const STATUSES = [...KINDS, 'partial', 'in-sync'] as const

export type Status = (typeof STATUSES)[number]

/** One thing that is not as it should be, or not known to be. */
export interface Issue {
  /** The same from one check to the next. */
  key: string
  kind: Kind
  host: string
  /** A playbook, one of doctor's checks or `baseline`. Absent if it concerns the whole host. */
  check?: string
  title: string
  severity?: string
  detail?: string
  /** What to do, with any command on a line of its own. */
  hint?: string
  /** That command. */
  fix?: string
  symptoms?: string[]
  /** The key of the issue that this one follows from. */
  causedBy?: string
  /** It is what the cluster knows of a host that could not be reached. */
  ofLostHost?: boolean
  changes?: ChangeReport[]
  /** What doctor found. It is neither stored nor sent. */
  finding?: Finding
  /** Of a drift: the files that differ. */
  paths?: string[]
  /** Differs when an issue that stands has changed enough to be announced again. */
  digest?: string
  /** It kept its check, or the whole host, from being looked at. What was known before then still stands. */
  blinding?: boolean
}

export interface StandingIssue extends Issue {
  since: string
  /** Compared with the check before. */
  news?: 'new' | 'changed'
  /** Carried over from an earlier check, since this one could not look. */
  stale?: boolean
}

export interface Certificate {
  host: string
  path: string
  notBefore: string
  notAfter: string
}

/** Something that a check did not compare. It is no issue, and does not count for the exit status. */
export interface Gap {
  what: string
  hint?: string
  hosts: string[]
}

/** What one scan of the hosts has found. */
export interface DriftScan {
  /** What was looked for, and on which hosts. */
  checks: { name: string; hosts: string[] }[]
  issues: Issue[]
  certificates: Certificate[]
  uncompared?: Gap[]
  /** Too much is uncompared to call the hosts in sync. */
  partial?: boolean
  /** Of a playbook: the tags that its tasks have. */
  tags?: string[]
}

/** A scan in the light of the one before. */
export interface DriftReport extends Omit<DriftScan, 'partial' | 'tags'> {
  watch: string
  title: string
  run: string
  time: string
  milliseconds: number
  status: Status
  hosts: string[]
  issues: StandingIssue[]
  resolved: StandingIssue[]
}

/** A check, as the history keeps it. */
export interface Point {
  run: string
  time: string
  status: Status
  counts: Partial<Record<Kind, number>>
  news: boolean
}

export function isSevere({ issues }: DriftReport): boolean {
  return issues.some(({ severity }) => severity === 'error')
}

export const STATUS_WORDS: Record<Status, string> = {
  failed: 'Check failed',
  unreachable: 'Unreachable',
  drift: 'Drifted',
  finding: 'Findings',
  unknown: 'Not known to be in sync',
  partial: 'Partly checked',
  'in-sync': 'In sync',
}

export const EXIT_STATUS: Record<Status, number> = {
  failed: 1,
  unreachable: 3,
  drift: 2,
  finding: 2,
  unknown: 2,
  partial: 0,
  'in-sync': 0,
}

/** A hash, since a task's name or label may hold a secret. */
export function keyOf(...parts: unknown[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 16)
}
