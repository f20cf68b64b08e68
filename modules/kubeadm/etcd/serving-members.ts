// Whether the members of etcd work, apart from alarms. While one is raised, every member calls itself unhealthy.
import type { Host, Wait } from '#agent/api/plan.ts'
import { describeUnhealthy, type CheckedMember } from '#agent/kubeadm/etcd-members.ts'
import type { LocalEtcd } from '#agent/kubeadm/local-etcd.ts'
import { readMemberIdentity, requireSpare } from '#agent/kubeadm/quorum.ts'
import { awaitsKubelet, runsOutdated } from '#agent/kubeadm/running-pods.ts'
import { changedSince } from '#agent/kubeadm/stale-credentials.ts'
import { messageOf } from '#lib/errors.ts'

/** Members are asked at slightly different moments, so they never agree exactly. */
const MOST_ENTRIES_BEHIND = 1000
const [USUAL_SECONDS, RESTART_SECONDS] = [15, 240]

/** A member serves if it answers, has a leader and has caught up. `size` is that of its database. */
export async function checkServing(host: Host): Promise<(CheckedMember & { size: number })[]> {
  const etcd = host.etcd()
  const members = await etcd.members()
  const answers = await Promise.all(
    members.map(async ({ clientUrls: [url] }) => (url ? etcd.status(url).catch(messageOf) : 'it has never started')),
  )
  const newest = Math.max(...answers.map((answer) => (typeof answer === 'string' ? 0 : answer.appliedIndex)))
  return members.map((member, index) => {
    const answer = answers[index]!
    if (typeof answer === 'string') return { ...member, health: answer, size: 0 }
    const hasCaughtUp = newest - answer.appliedIndex <= MOST_ENTRIES_BEHIND || 'it is behind the others'
    return { ...member, health: answer.leader ? hasCaughtUp : 'it knows of no leader', size: answer.size }
  })
}

export function everyMemberServes(host: Host, timeout = 120): Wait {
  return {
    what: 'every etcd member to answer and have a leader',
    timeout,
    hint: 'Repair or remove that member first. `nodemend doctor` shows what is wrong, and prints the command.',
    until: async () => describeUnhealthy(await checkServing(host)) ?? true,
  }
}

/** A run may have been broken off just after it edited the settings, and then the member is about to restart. */
export function anyEditSettles(host: Host, etcd: LocalEtcd): Wait {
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

/** Refuses unless the others can do without the host's member for a while. Gives the outages that were accepted. */
export async function requireOthersServing(host: Host, allowDowntime: boolean): Promise<string[]> {
  const [members, { memberId }] = await Promise.all([checkServing(host), host.etcd().status()])
  return requireSpare([members], { ...readMemberIdentity(host), id: memberId }, allowDowntime)
}
