import type { Host } from '#agent/api/host.ts'
import { readDisks } from '#agent/kubeadm/disks.ts'
import { readLimits } from '#agent/kubeadm/limits.ts'
import { chooseLogs, findLogs, totalOf } from '#agent/kubeadm/log-files.ts'
import { largestFolders, type Usage } from '#agent/os/disk-usage.ts'
import { readJournal } from '#agent/os/journal.ts'
import { kernel } from '#agent/os/kernel.ts'
import { mountOf, readMounts } from '#agent/os/mounts.ts'
import { groupBy } from '#lib/data.ts'
import { shortageOf, type Disk, type Measure } from '#protocol/shortage.ts'
import { defineCollector, NODES, WITH_KUBELET } from '../../collector.ts'

const WALK_SECONDS = 1
/** With less than this, nodemend could not keep the journal of a run. */
const LEAST_FOR_A_RUN = { bytes: 4 * 2 ** 20, inodes: 50 }
const KERNEL_LINES = { read: 2000, kept: 30, alike: 3, longest: 300 }
const OF_INTEREST = /Killed process \d+|I\/O error|\berror, dev |EXT4-fs|XFS \(|BTRFS/
/** No check takes an older line for a fault that lasts, unless its disk is still read-only. */
const RECENT = '--since=-10min'

/** What fills a disk that is short. */
interface Filling extends Usage {
  inLogs: number
  /** Whether free-disk would give it room again, and whether only with the audit logs. */
  logsSuffice: boolean | 'with audit logs'
  /** Another state folder, where the usual one has no room left. */
  spareStateDir?: string
}

export const disks = defineCollector({ on: [...NODES, 'etcd'] }, ({ host }) =>
  Promise.all(
    readDisks(host).map(async (disk) => {
      const short = (['bytes', 'inodes'] as const).filter((measure) => shortageOf(disk, measure))
      const entries = await Promise.all(short.map(async (measure) => [measure, await fillingOf(host, disk, measure)]))
      return { ...disk, filling: Object.fromEntries(entries) as Partial<Record<Measure, Filling>> }
    }),
  ),
)

export const limits = defineCollector({ on: WITH_KUBELET }, ({ host }) => readLimits(host))

/** The kernel's warnings about memory and disks, oldest first. `age` is in seconds. */
export const kernelLog = defineCollector({ on: [...NODES, 'etcd'] }, async ({ host }) => {
  const isStuck = readDisks(host).some(({ readOnly, isUnreadable }) => readOnly.length > 0 || isUnreadable)
  const picks = ['--dmesg', '--priority=warning', ...(isStuck ? [] : [RECENT])]
  // A journal on a failing disk may not answer, and the mount table still tells.
  const entries = await readJournal(host, KERNEL_LINES.read, ...picks).catch(() => [])
  const lines = entries
    .filter(({ text }) => OF_INTEREST.test(text))
    .map(({ time, text }) => ({
      age: Math.round((Date.now() - time) / 1000),
      text: text.slice(0, KERNEL_LINES.longest),
    }))
  // A flood of one message must not push out the others.
  const alike = groupBy(lines, ({ text }) => text.replace(/\b\d+\b/g, ''))
  const kept = new Set(alike.flatMap((same) => same.slice(-KERNEL_LINES.alike)))
  return { lines: lines.filter((line) => kept.has(line)).slice(-KERNEL_LINES.kept) }
})

async function fillingOf(host: Host, disk: Disk, measure: Measure): Promise<Filling> {
  const [usage, logs] = await Promise.all([
    largestFolders(host.files, disk.mount, measure, WALK_SECONDS),
    findLogs(host, disk, measure, WALK_SECONDS),
  ])
  const plain = logs.filter(({ isAudit }) => !isAudit)
  const logsSuffice = chooseLogs(plain, disk, measure)
    ? true
    : chooseLogs(logs, disk, measure)
      ? 'with audit logs'
      : false
  return { ...usage, inLogs: totalOf(logs), logsSuffice, spareStateDir: spareStateDir(host) }
}

/** Root may also use the blocks that a file system keeps in reserve. */
function spareStateDir({ files, stateDir }: Host): string | undefined {
  const space = kernel.space(stateDir)
  const lacksInodes = space && space.files > 0 && space.ffree < LEAST_FOR_A_RUN.inodes
  if (!space || (space.bfree * space.bsize >= LEAST_FOR_A_RUN.bytes && !lacksInodes)) return undefined
  const mounts = readMounts(files)
  const inMemory = ['/run', '/dev/shm'].find((path) => {
    const mount = mountOf(mounts, path)
    return mount?.type === 'tmpfs' && !mount.options.includes('noexec')
  })
  return inMemory && `${inMemory}/nodemend`
}
