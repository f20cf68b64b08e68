// The folders that a recovery keeps beside `member`. They are on its mount, so changing places with it is a rename.
import { dirname } from 'node:path'
import type { Host } from '#agent/api/plan.ts'
import { memberFolder } from '#agent/kubeadm/etcd-data.ts'
import type { LocalEtcd } from '#agent/kubeadm/local-etcd.ts'
import { requireRoom } from '#agent/os/room.ts'

export const RESTORED_PREFIX = 'member.restored-'

export function foldersOf(etcd: LocalEtcd, runId: string): Record<'member' | 'before' | 'restored', string> {
  const member = memberFolder(etcd)
  return { member, before: `${member}.before-${runId}`, restored: `${member}.restored-${runId}` }
}

/** The folder may be gone, and is then made where its parent is. */
export function requireRestoreRoom(host: Host, dataDir: string, bytes: number): void {
  if (!host.files.stat(dataDir)?.stats) requireRestoreRoom(host, dirname(dataDir), bytes)
  else if (host.live) requireRoom(dataDir, bytes, 'The restored data')
}
