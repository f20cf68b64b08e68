import type { Action } from '#controller/run/executor/action.ts'
import { clusterStatus } from '../plan-upgrade/spec.ts'
import * as specs from './spec.ts'

/** Each version changes the configuration, so the plan's copy of it will not do. */
export const kubeadmUpgrade: Action<typeof specs.kubeadmUpgrade> = async (args, context) => {
  const status = await context.call(clusterStatus, { planesOnly: true }, { cluster: true })
  if (status.error) return status
  return context.call(specs.kubeadmUpgrade, { ...args, cluster: status.result.cluster!, preview: context.check })
}
