import type { Files } from '#agent/api/host.ts'
import { readThresholds } from '#agent/kubeadm/eviction.ts'
import { requireLive } from '#agent/os/kernel.ts'
import { heaviest, processTable } from '#agent/os/process-table.ts'
import { defineCollector, NODES } from '../collector.ts'

/** In bytes, and counted as kubelet does. `free` differs, since it takes the active page cache for available. */
export const memory = defineCollector({ on: NODES }, ({ host }) => {
  requireLive(host)
  const total = numberIn(host.files, '/proc/meminfo', 'MemTotal:') * 1024
  const free = Math.max(total - workingSet(host.files), 0)
  if (Number.isNaN(free)) return undefined
  const threshold = readThresholds(host)(['memory.available'], total)
  const all = free < (threshold?.amount ?? 0) ? processTable.list() : []
  return {
    total,
    free,
    threshold,
    users: heaviest(all.map(({ name, residentBytes }) => ({ name, amount: residentBytes }))),
  }
})

function workingSet(files: Files): number {
  const [v1, v2] = ['/sys/fs/cgroup/memory/memory', '/sys/fs/cgroup/memory.stat']
  if (files.stat(v2))
    return numberIn(files, v2, 'anon') + numberIn(files, v2, 'file') - numberIn(files, v2, 'inactive_file')
  return Number(files.readText(`${v1}.usage_in_bytes`)) - numberIn(files, `${v1}.stat`, 'total_inactive_file')
}

function numberIn(files: Files, path: string, key: string): number {
  return Number(new RegExp(`^${key} +(\\d+)`, 'm').exec(files.readText(path) ?? '')?.[1])
}
