import type { Planner } from '#agent/api/plan.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { staticPods } from '../../static-pods/static-pods/plan.ts'
import type * as specs from './spec.ts'

export const restartCutOffEtcd: Planner<typeof specs.restartCutOffEtcd> = async (_args, host) => {
  if (!findEtcd(host)) return { result: { skipped: true, msg: 'This host runs no etcd member' } }
  if (await host.etcd().serves()) return {}
  return staticPods({ components: ['etcd'], restart: false, healthy: false, timeout: 240 }, host)
}
