import type { Planner } from '#agent/api/plan.ts'
import { discover } from '#agent/kubeadm/topology.ts'
import type * as specs from './spec.ts'

export const hostTopology: Planner<typeof specs.hostTopology> = async (_args, host) => ({
  result: { topology: await discover(host) },
})
