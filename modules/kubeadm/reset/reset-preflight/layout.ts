// The hosts and set-ups that a reset does not understand.
import type { Host } from '#agent/api/host.ts'
import { findInstallers } from '#agent/kubeadm/installer.ts'
import { KUBEADM_FLAGS } from '#agent/kubeadm/kubelet-command.ts'
import { KUBELET_DIR } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { servesApi } from '#agent/kubeadm/serving.ts'
import { readRoles } from '#agent/kubeadm/topology.ts'
import { refuse } from '#lib/errors.ts'
import type { ClusterView, ResetRecord } from '../model.ts'
import { isJoined } from '../record.ts'
import { isInside } from '../saved-files.ts'

const LEAVE_OUT = 'Leave it out with --limit.'

export function refuseNonNode(host: Host, node: ResetRecord, view?: ClusterView): void {
  const wasNode = node.stage !== 'saved' || node.controlPlane || view?.node || host.files.stat(KUBEADM_FLAGS)
  if (wasNode || isJoined(host)) return
  if (findEtcd(host)) refuse(`${node.name} is an etcd host, and no node of the cluster`, LEAVE_OUT)
  if (readRoles(host).includes('balancer') || servesApi(host))
    refuse(`${node.name} is a balancer, and no node of the cluster`, LEAVE_OUT)
}

export function refuseClusterApi(host: Host, { name }: ResetRecord, view?: ClusterView): void {
  const found = [...(view?.node?.installers ?? []), ...findInstallers(host)].find((each) => each.name === 'Cluster API')
  if (!found) return
  refuse(
    `${name} is a machine of Cluster API (${found.mark}), which may delete it once its Node is gone`,
    'Have Cluster API replace it. Or pause its Cluster, and add `-e allow_cluster_api=true`.',
  )
}

/** A reset replaces a member that kubeadm made, and leaves any other alone. */
export function refuseForeignEtcd(host: Host, node: ResetRecord, view: ClusterView): void {
  const etcd = findEtcd(host)
  const isStacked = view.etcd && !view.configuration?.etcd?.external
  if (etcd?.runs === 'static-pod' && !(node.controlPlane && isStacked)) {
    refuse(
      `The etcd member on ${node.name} is a static pod that a join would not bring back`,
      'Move the member to another host first, or reset the node by hand.',
    )
  }
  if (etcd?.runs !== 'unit') return
  if (node.controlPlane && view.configuration && !view.configuration.etcd?.external) {
    refuse(
      `etcd is a unit on ${node.name}, but kubeadm-config has no external etcd, so a join would start another`,
      'Set etcd.external in that ConfigMap.',
    )
  }
  const emptied = [node.pkiDir, KUBELET_DIR].map((folder) => host.files.realpath(folder))
  const deleted = [...etcd.sources, ...Object.values(etcd.flags)].find(
    (path) => path.startsWith('/') && emptied.some((folder) => isInside(host.files.realpath(path), folder)),
  )
  if (deleted)
    refuse(`The unit ${etcd.service} uses ${deleted}, which a reset deletes`, 'Give etcd a folder of its own.')
}
