import type { Planner } from '#agent/api/plan.ts'
import { criSocket, nodeName, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { servesOthers } from '#agent/kubeadm/serving.ts'
import { findStaticPod, flagsOf, isControlPlane, readStaticPods } from '#agent/kubeadm/static-pods.ts'
import { readRoles } from '#agent/kubeadm/topology.ts'
import type * as specs from './spec.ts'

export const nodeInfo: Planner<typeof specs.nodeInfo> = (_args, host) => {
  const kubelet = readKubelet(host)
  const pods = [...new Set(readStaticPods(host).map(({ name }) => name))]
  const apiServer = findStaticPod(host, 'kube-apiserver')
  const node = {
    name: nodeName(host),
    joined: host.files.stat(kubelet.kubeconfig) !== undefined,
    control_plane: isControlPlane(host),
    local_etcd: pods.includes('etcd'),
    roles: readRoles(host),
    serves_others: servesOthers(host),
    advertise_address: (apiServer && flagsOf(apiServer)['advertise-address']) ?? null,
    static_pods: pods,
    kubelet_dir: kubelet.rootDir,
    cri_socket: criSocket(host),
  }
  return { result: { ansible_facts: { kubeadm_node: node } } }
}
