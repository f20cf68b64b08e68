// What runs on a host and makes it a node.
import type { Sandbox } from '#agent/api/containers.ts'
import type { Host } from '#agent/api/host.ts'
import { KNOWN_CNIS } from '#agent/kubeadm/cni.ts'
import { criSocket, runtimeService } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { unique } from '#lib/data.ts'

export type Addon = 'kube-proxy' | 'coredns' | 'cni'

/** cri-dockerd needs Docker too. */
export function unitsOf(host: Host) {
  const etcd = findEtcd(host)
  const service = runtimeService(criSocket(host), host.files)
  const runtimes = unique([service.includes('docker') ? 'docker' : service, service])
  return [
    ...runtimes.map((name) => ({ name, kind: 'runtime' as const })),
    { name: 'kubelet', kind: 'kubelet' as const },
    ...(etcd?.runs === 'unit' ? [{ name: etcd.service, kind: 'etcd-unit' as const }] : []),
  ]
}

/** By the pod's name, since the API may be down. */
export function addonOf({ name, namespace }: Pick<Sandbox['pod'], 'name' | 'namespace'>): Addon | undefined {
  const owner = name.replace(/-\w{5}$/, '')
  if (KNOWN_CNIS.some(({ daemonSets }) => daemonSets.test(owner))) return 'cni'
  if (namespace !== 'kube-system') return undefined
  if (owner === 'kube-proxy') return owner
  return /^(?:coredns-\w+|node-?local-?dns)$/.test(owner) ? 'coredns' : undefined
}
