// The cordons and locks that runs have set in the cluster.
import { fullName, type Lease, type Node, type Workload } from '#agent/formats/kube-objects.ts'
import { findKured } from '#agent/kubeadm/kured.ts'
import { LOCK_NAME } from '#protocol/lock-holder.ts'
import { CORDON_MARK, KEPT_MARK } from '#protocol/temporary.ts'

/** A cordon stays `onPurpose` on a node that failed verification. */
export function cordonOf({ metadata: { annotations = {} }, spec }: Node) {
  const failed = annotations[KEPT_MARK]
  const run = failed ?? annotations[CORDON_MARK]
  return spec?.unschedulable && run ? { run, onPurpose: !!failed } : undefined
}

/** The Lease, and nodemend's own entries in kured's lock. */
export function clusterLocks(leases: Lease[], daemonSets: Workload[]) {
  const lease = leases.find(({ metadata }) => metadata.name === LOCK_NAME)
  const { holderIdentity: holder, renewTime = '', leaseDurationSeconds = 0 } = lease?.spec ?? {}
  const expires = Date.parse(renewTime) + leaseDurationSeconds * 1000
  const kured = findKured(daemonSets)
  const ours = kured?.locks.filter(({ nodeID }) => String(nodeID).startsWith('nodemend ')).slice(0, 1) ?? []
  const ofKured = ours.map(({ nodeID, created, TTL = 0 }) => ({
    place: `kured's lock on the DaemonSet ${fullName(kured!.metadata)}`,
    holder: nodeID,
    expires: Date.parse(created) + TTL / 1e6,
  }))
  return [...(holder ? [{ place: `the Lease kube-system/${LOCK_NAME}`, holder, expires }] : []), ...ofKured]
}
