// Whether etcd can do without a node, as another control plane sees it.
import type { EtcdMember } from '#agent/api/etcd.ts'
import type { Host } from '#agent/api/host.ts'
import { checkMembers, describeUnhealthy, type CheckedMember } from '#agent/kubeadm/etcd-members.ts'
import { checkClusters, membersOf } from '#agent/kubeadm/quorum.ts'
import { messageOf } from '#lib/errors.ts'
import type { NodeIdentity } from './model.ts'

/** Reads the members of a stacked etcd. `alarmed` are the ids in the CORRUPT alarms that end with the node's member. */
export async function inspectMembers(host: Host, identity: NodeIdentity) {
  const etcd = host.etcd()
  const members = await checkMembers(host)
  const own = memberOf(members, identity)
  const others = members.filter((member) => member !== own)
  const alarms = describeUnhealthy(others) ? await etcd.alarms() : []
  // An alarm outlasts its member. One without an id means that etcd could not tell which member is corrupt.
  const isOwn = alarms.every(
    ({ alarm, memberId }) =>
      alarm === 'CORRUPT' &&
      Number(memberId) &&
      (own ? memberId === own.id : !others.some(({ id }) => id === memberId)),
  )
  const alarmed = isOwn ? alarms.map(({ memberId }) => memberId) : []
  // Any alarm fails the health check of every member, so these are asked whether they have a leader.
  const recheck = async (member: CheckedMember): Promise<CheckedMember> => {
    const [url] = member.clientUrls
    const health = url && (await etcd.status(url).then(({ leader }) => !!leader || 'it has no leader', messageOf))
    return { ...member, health: health || member.health }
  }
  const learner = others.find((member) => member.learner)
  const trouble = learner
    ? `member ${learner.name || learner.peerUrls[0]} is a learner that was never promoted, and etcd takes no second one`
    : describeUnhealthy(alarmed.length > 0 ? await Promise.all(others.map(recheck)) : others)
  return { members, own, others, trouble, alarmed }
}

/** The node's own member stays, if it has one. But while another is down, no control plane is taken away as well. */
export async function externalEtcdTrouble(host: Host, { peerUrls, addresses }: NodeIdentity) {
  const othersOf = (members: CheckedMember[]) => {
    const own = membersOf(members, { peerUrls, addresses })
    return members.filter((member) => !own.includes(member))
  }
  return checkClusters(host).then((clusters) => describeUnhealthy(clusters.flatMap(othersOf)), messageOf)
}

/** By its name, since the node's address may have been another member's. One that never started has only a URL. */
export function memberOf<T extends EtcdMember>(members: T[], { name, peerUrls }: NodeIdentity): T | undefined {
  const byUrl = (member: T) => member.peerUrls.some((url) => peerUrls.includes(url))
  return members.find((member) => member.name === name) ?? members.find((member) => !member.name && byUrl(member))
}
