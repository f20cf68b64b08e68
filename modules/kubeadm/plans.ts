import type { Plan } from '#agent/api/plan.ts'

/** A plan to add to, piece by piece. */
export function emptyPlan(): Required<Pick<Plan, 'changes' | 'waits' | 'warnings'>> {
  return { changes: [], waits: [], warnings: [] }
}
