import type { HasFiles, Host } from '#agent/api/host.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { readRoles } from '#agent/kubeadm/topology.ts'
import { within } from '#lib/stopping.ts'

/** On a host that has never joined, kubelet lacks its files and keeps failing, and that is as it should be. */
export function runsKubelet(host: HasFiles): boolean {
  const roles = readRoles(host)
  return roles.includes('control-plane') || roles.includes('worker') || findEtcd(host)?.runs === 'static-pod'
}

export function runtimeAnswers(host: Host): Promise<boolean> {
  return within(3, host.containers().sandboxes()).then(
    () => true,
    () => false,
  )
}
