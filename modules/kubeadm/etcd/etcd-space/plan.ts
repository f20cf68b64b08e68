import { dirname } from 'node:path'
import type { Host, Planner, Wait } from '#agent/api/plan.ts'
import { findEtcd, type LocalEtcd } from '#agent/kubeadm/local-etcd.ts'
import { awaitsKubelet, runsOutdated } from '#agent/kubeadm/running-pods.ts'
import { changedSince } from '#agent/kubeadm/stale-credentials.ts'
import { refuseStopped } from '#agent/kubeadm/stopped-pods.ts'
import { kernel } from '#agent/os/kernel.ts'
import { unique } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { inHex, memberName } from '#protocol/etcd-members.ts'
import { everyMemberServes } from '../serving-members.ts'
import { quotaOf } from '../space-quota.ts'
import type * as specs from './spec.ts'

const [USUAL_SECONDS, RESTART_SECONDS] = [15, 240]

export const etcdSpace: Planner<typeof specs.etcdSpace> = (_args, host) => {
  const etcd = findEtcd(host)
  if (!etcd) return { result: { skipped: true, msg: 'This host runs no etcd member' } }
  refuseStopped(host, ['etcd'])
  // Asking for it here skips the task where the host is only a directory.
  host.etcd()
  return { waits: [settled(host, etcd)], result: () => measure(host, etcd) }
}

/** A run may have been broken off just after it edited the settings, and then the member is about to restart. */
function settled(host: Host, etcd: LocalEtcd): Wait {
  if (!changedSince(host, etcd.sources, Date.now() - RESTART_SECONDS * 1000))
    return everyMemberServes(host, USUAL_SECONDS)
  const serves = everyMemberServes(host, RESTART_SECONDS)
  if (etcd.runs === 'unit') return serves
  const until = async () => {
    if (await runsOutdated(host, etcd.pod)) return `kubelet has not restarted etcd since ${etcd.pod.path} was edited`
    return (await awaitsKubelet(host, etcd.pod)) ?? serves.until()
  }
  return { ...serves, until }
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
