import type { Planner } from '#agent/api/plan.ts'
import { refuseStrayManifests } from '#agent/kubeadm/static-pods.ts'
import { refuseStopped } from '#agent/kubeadm/stopped-pods.ts'
import type * as specs from './spec.ts'

export const checkManifests: Planner<typeof specs.checkManifests> = (_args, host) => {
  refuseStrayManifests(host)
  refuseStopped(host)
  return {}
}
