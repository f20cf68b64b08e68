import type * as specs from '../../../../../protocol/modules/disruption/reset.ts'
import type { NodeIdentity } from '../../../../../protocol/reset.ts'
import { ailments, checkMembers, everyMemberHealthy } from '../../../../cluster/etcd-members.ts'
import { findStaticPod } from '../../../../cluster/static-pods.ts'
import { nodePath, type Node } from '../../../../formats/kube-objects.ts'
import type { Module, Planner } from '../../../module.ts'
import { refuse } from '../refuse.ts'
import { memberOf } from './view-cluster.ts'

export const removeMember: Planner<NodeIdentity> = async (identity, host) => {
  // A control plane that has lost etcd says so here, and the controller turns to another.
  await host.api().get(nodePath(identity.name))
  if (!findStaticPod(host, 'etcd')) return {}
  const [{ memberId }, members] = await Promise.all([host.etcd().status(), checkMembers(host)])
  const member = memberOf(members, identity)
  if (!member) {
    const namesake = members.find(({ peerUrls }) => peerUrls.some((url) => identity.peerUrls.includes(url)))
    if (!namesake) return {}
    refuse(
      `The etcd member at ${identity.name}'s address is named ${namesake.name}`,
      'If it is this node, remove it with etcdctl.',
    )
  }
  if (member.id === memberId) {
    refuse(`No control plane but ${identity.name} itself answers`, 'Put a healthy one in the inventory.')
  }
  const trouble = ailments(members.filter((other) => other !== member))
  if (trouble) refuse(`etcd cannot spare ${identity.name}: ${trouble}`, 'Mend that member first.')
  return {
    changes: [
      { kind: 'etcd-copy', name: `${host.runId}-with-${identity.name}` },
      { kind: 'etcd-member-remove', id: member.id, why: identity.name },
    ],
    waits: [everyMemberHealthy(host, 60)],
  }
}

export const deleteNode: Module<typeof specs.deleteNode> = async ({ node }, host) => {
  const path = nodePath(node)
  const currentUid = async () => (await host.api().get<Node>(path))?.metadata.uid
  const uid = await currentUid()
  if (!uid) return {}
  const until = async () => (await currentUid()) !== uid || 'a finalizer holds it'
  return { changes: [{ kind: 'api-delete', path, uid }], waits: [{ what: `node ${node} to go`, timeout: 120, until }] }
}
