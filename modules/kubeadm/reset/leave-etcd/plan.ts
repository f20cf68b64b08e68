import type { Change, Planner } from '#agent/api/plan.ts'
import { nodePath } from '#agent/formats/kube-objects.ts'
import { everyMemberHealthy } from '#agent/kubeadm/etcd-members.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { refuse } from '#lib/errors.ts'
import { externalEtcdTrouble, inspectMembers } from '../members.ts'
import type * as specs from './spec.ts'

export const removeMember: Planner<typeof specs.removeMember> = async (identity, host) => {
  // A control plane that has lost etcd says so here, and the controller turns to another.
  await host.api().get(nodePath(identity.name))
  const { name } = identity
  const refuseIfUnhealthy = (trouble?: string) =>
    trouble && refuse(`etcd cannot safely lose ${name}: ${trouble}`, 'Repair that member first.')
  if (!findStaticPod(host, 'etcd')) {
    refuseIfUnhealthy(await externalEtcdTrouble(host, identity))
    return {}
  }
  const [{ memberId }, { members, own, trouble, alarmed }] = await Promise.all([
    host.etcd().status(),
    inspectMembers(host, identity),
  ])
  const otherAtAddress = !own && members.find(({ peerUrls }) => peerUrls.some((url) => identity.peerUrls.includes(url)))
  if (otherAtAddress)
    refuse(
      `The etcd member at ${name}'s address is named ${otherAtAddress.name}`,
      'If it is this node, remove it with etcdctl.',
    )
  if (!own && alarmed.length === 0) return {}
  if (own?.id === memberId) refuse(`No control plane but ${name} itself answers`, 'Put a healthy one in the inventory.')
  refuseIfUnhealthy(trouble)
  const removal: Change[] = own
    ? [
        { kind: 'etcd-copy', name: `${host.runId}-with-${name}`, method: 'snapshot' },
        { kind: 'etcd-member-remove', id: own.id, why: name },
      ]
    : []
  const disarming = alarmed.map((id): Change => ({ kind: 'etcd-disarm', id, alarm: 'CORRUPT' }))
  return { changes: [...removal, ...disarming], waits: [everyMemberHealthy(host, 60)] }
}
