import type { Planner } from '#agent/api/plan.ts'
import type * as specs from './spec.ts'

export const restartKubeletOnRollback: Planner<typeof specs.restartKubeletOnRollback> = () => ({
  changes: [{ kind: 'unit', action: 'restart', name: 'kubelet', deferred: true, why: 'only in a rollback' }],
})
