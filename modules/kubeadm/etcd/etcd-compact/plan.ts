import type { Planner } from '#agent/api/plan.ts'
import type * as specs from './spec.ts'

export const etcdCompact: Planner<typeof specs.etcdCompact> = async (_args, host) => {
  const { revision } = await host.etcd().status()
  return { changes: [{ kind: 'etcd-compact', revision }], result: { revision } }
}
