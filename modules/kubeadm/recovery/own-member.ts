import type { Host } from '#agent/api/plan.ts'
import { findEtcd, type LocalEtcd } from '#agent/kubeadm/local-etcd.ts'
import { listContainers } from '#agent/kubeadm/running-pods.ts'
import { runningService } from '#agent/kubeadm/running-service.ts'
import { stoppedComponents } from '#agent/kubeadm/stopped-pods.ts'
import { refuse } from '#lib/errors.ts'

export function requireEtcd(host: Host): LocalEtcd {
  return findEtcd(host) ?? refuse('This host runs no etcd member', '`nodemend topology` shows which hosts do.')
}

/** With etcd's own defaults. */
export function settingsOf({ flags, peerUrls }: LocalEtcd): { name: string; peerUrls: string[] } {
  return { name: flags.name ?? 'default', peerUrls: peerUrls.length > 0 ? peerUrls : ['http://localhost:2380'] }
}

export async function pidOf(host: Host, etcd: LocalEtcd): Promise<number | undefined> {
  if (!host.live) return undefined
  if (etcd.runs === 'unit') return (await runningService(host, etcd.service))?.pid
  return (await listContainers(host, etcd.pod)).find(({ state }) => state === 'running')?.pid
}

/** A hold is not over until the process has ended, so the file is proof enough. */
export function requireHeld(host: Host, purpose: string): void {
  if (stoppedComponents(host).includes('etcd')) return
  refuse(`etcd must be held stopped ${purpose}`, 'Put `static_pods: { components: etcd, state: stopped }` first.')
}
