import { dirname } from 'node:path'
import type { Host, Planner } from '#agent/api/plan.ts'
import { findEtcd, type LocalEtcd } from '#agent/kubeadm/local-etcd.ts'
import { refuseStopped } from '#agent/kubeadm/stopped-pods.ts'
import { kernel } from '#agent/os/kernel.ts'
import { unique } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { inHex, memberName } from '#protocol/etcd-members.ts'
import { anyEditSettles } from '../serving-members.ts'
import { quotaOf } from '../space-quota.ts'
import type * as specs from './spec.ts'

export const etcdSpace: Planner<typeof specs.etcdSpace> = (_args, host) => {
  const etcd = findEtcd(host)
  if (!etcd) return { result: { skipped: true, msg: 'This host runs no etcd member' } }
  refuseStopped(host, ['etcd'])
  // Asking for it here skips the task where the host is only a directory.
  host.etcd()
  return { waits: [anyEditSettles(host, etcd)], result: () => measure(host, etcd) }
}

async function measure(host: Host, etcd: LocalEtcd): Promise<specs.MemberSpace> {
  const client = host.etcd()
  const [status, members, alarms] = await Promise.all([client.status(), client.members(), client.alarms()])
  const learner = members.find((member) => member.learner)
  if (learner) {
    refuse(
      `The etcd member ${memberName(learner)} is a learner, which cannot be defragmented`,
      `If it is joining, wait for that. Otherwise run replace-etcd-member with \`-e remove_members=${inHex(learner.id)}\`.`,
    )
  }
  const [data, state] = [diskOf(host, etcd.dataDir), diskOf(host, host.stateDir)]
  return {
    name: memberName(members.find(({ id }) => id === status.memberId)!),
    cluster: inHex(status.clusterId),
    members: members.map(memberName),
    leader: status.leader === status.memberId,
    revision: status.revision,
    alarms: unique(alarms.map(({ alarm }) => alarm)),
    size: status.size,
    size_in_use: status.sizeInUse,
    quota: quotaOf(etcd) ?? null,
    data_dir: etcd.dataDir,
    free: data.free,
    free_for_copy: Math.max(state.free - (state.device === data.device ? status.sizeInUse : 0), 0),
  }
}

/** Of the nearest folder that exists. */
function diskOf(host: Host, path: string): { device: number | undefined; free: number } {
  const info = host.files.stat(path)
  if (!info) return diskOf(host, dirname(path))
  const space = kernel.space(path)
  return { device: info.stats?.dev, free: space ? space.bavail * space.bsize : 0 }
}
