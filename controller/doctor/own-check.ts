// A user's own check. Its templates are evaluated while the facts are gathered, and its verdict is kept among them as
// data. So a bundle gives the same report without the user's file, and nothing in a bundle is ever evaluated.
import type { Place } from '#lib/errors.ts'
import type { FactName } from '#protocol/health.ts'
import type { Finding, Unchecked } from '../model/finding.ts'
import type { Field } from '../playbook/fields.ts'
import type { Check, NodeFacts } from './check.ts'

export const READ_KINDS = ['file', 'command', 'shell', 'sysctl', 'unit', 'journal'] as const
export const ROLES = ['control-plane', 'worker', 'etcd', 'balancer'] as const

export interface OwnCheck extends Check {
  written: Written
}

/** As its file has it. */
export interface Written {
  place: Place
  digest: string
  hosts?: { pattern: string[]; place: Place }
  roles?: (typeof ROLES)[number][]
  reads: WrittenRead[]
  when: Condition[]
  that: Condition[]
  severity: Finding['severity']
  message: Field
  evidence?: Field[]
  advice?: Field
  noLog: boolean
}

export interface Condition {
  condition: unknown
  place: Place
}

export interface WrittenRead {
  name: string
  kind: (typeof READ_KINDS)[number]
  source: Field
  timeout: number
  digest: string
}

/** What a check has come to on one host. With neither a finding nor a gap, it has passed. */
export interface Verdict {
  finding?: Pick<Finding, 'severity' | 'message' | 'evidence' | 'advice'>
  gap?: Pick<Unchecked, 'why' | 'incomplete' | 'lacks'>
  /** For a bundle: what it read, by name and without secrets. */
  reads?: Record<string, { digest: string; value: unknown }>
}

export interface ExaminedNode extends NodeFacts {
  /** By the ids of the user's checks. */
  verdicts?: Record<string, Verdict>
}

/** Reports the verdict that the facts hold. */
export function ownCheck(id: string, needs: FactName[]): Check {
  return {
    id,
    finds: 'a fault that you have described',
    explains: [],
    needs,
    onAnyHost: true,
    evaluate({ verdicts }: ExaminedNode) {
      const finding = verdicts?.[id]?.finding
      return finding ? [{ subject: 'own', ...finding }] : []
    },
  }
}

export function isOwn(check: Check): check is OwnCheck {
  return 'written' in check
}
