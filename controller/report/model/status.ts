import type { Outcome } from '../../model/events.ts'
import type { Style } from '../text.ts'

const TONES: Record<Outcome['status'], Style> = {
  ok: 'green',
  changed: 'yellow',
  skipped: 'dim',
  failed: 'red',
  unreachable: 'red',
}

export function isFailure({ status }: Outcome): boolean {
  return status === 'failed' || status === 'unreachable'
}

/** The disruption budgets that stand in the way of a drain that has not been made yet. */
export function blockers({ result: { blocked_by } }: Outcome): string[] {
  return Array.isArray(blocked_by) ? blocked_by.map(String) : []
}

/** What a task has come to on a host. Only a failure that has stopped the host is red. */
export function statusOf(outcome: Outcome, check: boolean): { text: string; style: Style } {
  const { status, ignored, rescued } = outcome
  if (blockers(outcome).length > 0 && (check || status === 'ok')) return { text: 'would be blocked', style: 'magenta' }
  if (ignored || rescued) return { text: `${status} (${ignored ? 'ignored' : 'rescued'})`, style: 'yellow' }
  return { text: status === 'changed' && check ? 'would change' : status, style: TONES[status] }
}
