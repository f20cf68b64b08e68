import type * as specs from '../../../../protocol/modules/cluster.ts'
import { criSocket, nodeName, readKubelet } from '../../../cluster/kubelet.ts'
import { findStaticPod, flagsOf, isControlPlane, readStaticPods } from '../../../cluster/static-pods.ts'
import { servesOthers } from '../../../cluster/serving.ts'
import { rolesOf } from '../../../cluster/topology.ts'
import type { Module } from '../../module.ts'

export const nodeInfo: Module<typeof specs.nodeInfo> = (_args, host) => {
  const kubelet = readKubelet(host)
  const pods = [...new Set(readStaticPods(host).map(({ name }) => name))]
  const apiServer = findStaticPod(host, 'kube-apiserver')
  const node = {
    name: nodeName(host),
    joined: host.files.stat(kubelet.kubeconfig) !== undefined,
    control_plane: isControlPlane(host),
    local_etcd: pods.includes('etcd'),
    roles: rolesOf(host),
    serves_others: servesOthers(host),
    advertise_address: (apiServer && flagsOf(apiServer)['advertise-address']) ?? null,
    static_pods: pods,
    kubelet_dir: kubelet.rootDir,
    cri_socket: criSocket(host),
  }
  return { result: { ansible_facts: { kubeadm_node: node } } }
}
