// The units that make a host a node.
import type { Host } from '#agent/api/host.ts'
import { criSocket, runtimeService } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { unique } from '#lib/data.ts'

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
