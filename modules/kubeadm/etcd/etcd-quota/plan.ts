import type { Planner } from '#agent/api/plan.ts'
import { setEtcdFlags } from '#agent/kubeadm/etcd-flags.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { etcdUnitDifference, etcdUnitSettles } from '#agent/kubeadm/running-etcd.ts'
import { staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { refuseStopped } from '#agent/kubeadm/stopped-pods.ts'
import { refuse } from '#lib/errors.ts'
import { byteSize } from '#lib/words.ts'
import { anyEditSettles, everyMemberServes, requireOthersServing } from '../serving-members.ts'
import { QUOTA_FLAG, quotaOf } from '../space-quota.ts'
import type * as specs from './spec.ts'

const ADVISED_MOST = 8 * 2 ** 30

export const etcdQuota: Planner<typeof specs.etcdQuota> = async ({ bytes, allow_downtime, preflight }, host) => {
  const etcd = findEtcd(host)
  if (!etcd) return { result: { skipped: true, msg: 'This host runs no etcd member' } }
  refuseStopped(host, ['etcd'])
  const present = quotaOf(etcd)
  if (present === undefined || bytes < present) {
    refuse(
      `A quota of ${byteSize(bytes)} would be lower than this member's, which is ${present ? byteSize(present) : 'unlimited'}`,
      'Give a larger quota, in bytes or as in 4GiB, or leave it as it is.',
    )
  }
  const changes = bytes === present ? [] : setEtcdFlags(host, { [QUOTA_FLAG]: String(bytes) })
  const warnings = bytes > ADVISED_MOST ? [`etcd advises a quota of at most ${byteSize(ADVISED_MOST)}.`] : []
  if (etcd.runs === 'unit') {
    if (changes.length > 0)
      warnings.push(
        "Set the quota in etcd's installer too, or it may undo this. kubespray calls it etcd_quota_backend_bytes.",
      )
    // A run may have been broken off between its edit and the restart.
    if (changes.length > 0 || (await etcdUnitDifference(host, etcd)))
      changes.push({ kind: 'restart-etcd', service: etcd.service })
  } else if (changes.length > 0 && (await host.query(['systemctl', 'is-active', '--quiet', 'kubelet'])).rc !== 0) {
    refuse(
      'kubelet is not running, so nothing would restart etcd',
      'See why with `journalctl -u kubelet`, and start it.',
    )
  }
  if (changes.length > 0) warnings.push(...(await requireOthersServing(host, allow_downtime)))
  if (preflight) return {}
  if (changes.length === 0) return { waits: [anyEditSettles(host, etcd)], warnings }
  const restarted =
    etcd.runs === 'unit'
      ? etcdUnitSettles(host, { ...etcd, flags: { ...etcd.flags, [QUOTA_FLAG]: String(bytes) } }, false)
      : staticPodSettles(host, 'etcd', false)
  return { changes, waits: [restarted, everyMemberServes(host)], warnings }
}
