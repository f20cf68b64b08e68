// When a host counts as short of something. doctor and the repairs judge by the same rules.
import { byteSize, count } from '#lib/words.ts'

/** Below this amount, kubelet evicts pods. */
export interface Threshold {
  amount: number
  /** "nodefs.available<10%, its default" */
  setting: string
}

/** Bytes or inodes. */
export interface Room {
  total: number
  free: number
  threshold?: Threshold
}

export type DiskUse = 'kubelet' | 'runtime' | 'etcd' | 'logs' | 'configuration'
export type Measure = 'bytes' | 'inodes'

/** A file system that a node writes to. */
export interface Disk extends Partial<Record<Measure, Room>> {
  mount: string
  /** The folders on it. */
  holds: Partial<Record<DiskUse, string>>
  /** Those that cannot be written. */
  readOnly: DiskUse[]
  /** It answers with an I/O error, as XFS does once it has shut down. */
  isUnreadable?: boolean
  /** The kernel's names of its block device, and of those below that. */
  devices: string[]
}

/** Without a threshold of kubelet's, a disk is low below the first share. Below the second, writes are about to fail. */
export const [LOW_SHARE, FULL_SHARE] = [0.1, 0.01]
/** On a large disk, that share is still plenty. */
const PLENTY = { bytes: 2 ** 30, inodes: 100_000 }

export function shortageOf(disk: Disk, measure: Measure): 'full' | 'evicting' | 'low' | undefined {
  const room = disk[measure]
  if (!room || room.free >= leastFree(room, measure)) return undefined
  return room.free < fullBelow(room, measure) ? 'full' : room.threshold ? 'evicting' : 'low'
}

export function leastFree(room: Room, measure: Measure): number {
  return Math.max(room.threshold?.amount ?? room.total * LOW_SHARE, fullBelow(room, measure))
}

export function amountOf(amount: number, measure: Measure): string {
  return measure === 'bytes' ? byteSize(amount) : count(amount, 'inode')
}

function fullBelow({ total }: Room, measure: Measure): number {
  return Math.min(total * FULL_SHARE, PLENTY[measure])
}

/** A limit of the kernel's, or of a unit's. */
export interface Limit {
  /** A sysctl, or a setting of the unit. */
  setting: string
  unit?: string
  /** Where counting is costly, at least this many. */
  used: number
  max: number
  threshold?: Threshold
  /** The line in which kubelet or the runtime has ended for it. */
  refusal?: string
  /** The programs that take most, once it is short. */
  users?: { name: string; amount: number }[]
}

const [NEAR_SHARE, REACHED_SHARE] = [0.9, 0.99]

export function nearnessOf({ used, max, threshold, refusal }: Limit): 'reached' | 'near' | undefined {
  if (refusal || used >= max * REACHED_SHARE || max - used < (threshold?.amount ?? 0)) return 'reached'
  return used >= max * NEAR_SHARE ? 'near' : undefined
}

export const LIMITS = {
  instances: 'fs.inotify.max_user_instances',
  watches: 'fs.inotify.max_user_watches',
  conntrack: 'net.netfilter.nf_conntrack_max',
  pids: 'kernel.pid_max',
  threads: 'kernel.threads-max',
  files: 'fs.file-max',
  unitTasks: 'TasksMax',
  unitFiles: 'LimitNOFILE',
} as const

/** The kernel takes no higher `kernel.pid_max`. */
export const MOST_PIDS = 2 ** 22
