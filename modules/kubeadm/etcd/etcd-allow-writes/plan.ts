import type { Change, Planner } from '#agent/api/plan.ts'
import { everyMemberHealthy } from '#agent/kubeadm/etcd-members.ts'
import { refuse } from '#lib/errors.ts'
import { byteSize } from '#lib/words.ts'
import { describeKinds, measureKinds } from '../etcd-contents/kinds.ts'
import { checkServing } from '../serving-members.ts'
import { NEARLY_FULL } from '../nearly-full.ts'
import type * as specs from './spec.ts'

/** Above this share of the quota, the writes that have been waiting would raise the alarm again at once. */
const FULL = 0.98
const HEALTH_SECONDS = 60

export const etcdAllowWrites: Planner<typeof specs.etcdAllowWrites> = async ({ quota = Infinity }, host) => {
  const [members, alarms] = await Promise.all([checkServing(host), host.etcd().alarms()])
  const size = Math.max(...members.map((member) => member.size))
  const takes = `etcd's data takes ${byteSize(size)}${quota < Infinity ? ` of its quota of ${byteSize(quota)}` : ''}`
  const larger = `\`-e quota_bytes=${Math.ceil((2 * size) / 2 ** 30)}GiB\``
  if (size >= FULL * quota) {
    refuse(
      `${takes}, which leaves no room for writes. The largest kinds are ${describeKinds(await measureKinds(host))}`,
      `Run compact-etcd with ${larger}. Or delete objects that you do not need, and run it again.`,
    )
  }
  const disarms = alarms.flatMap(({ memberId, alarm }): Change[] =>
    alarm === 'NOSPACE' ? [{ kind: 'etcd-disarm', id: memberId, alarm }] : [],
  )
  return {
    changes: [...disarms, { kind: 'etcd-test-write', bookkeeping: true }],
    waits: [everyMemberHealthy(host, HEALTH_SECONDS)],
    warnings: size >= NEARLY_FULL * quota ? [`${takes}. Delete objects soon, or run compact-etcd with ${larger}.`] : [],
    result: { msg: `${takes}.` },
  }
}
