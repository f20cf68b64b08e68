// Which logs would have to go to give a disk room again.
import { basename, join } from 'node:path'
import { unique } from '#lib/data.ts'
import { leastFree, type Disk, type Measure } from '#protocol/shortage.ts'
import type { Host } from '../api/host.ts'
import { bytesOf, visitFiles } from '../os/disk-usage.ts'
import { isWithin } from '../os/files.ts'
import { mountOf, readMounts } from '../os/mounts.ts'
import { readKubelet } from './kubelet.ts'
import { findEtcd } from './local-etcd.ts'
import { findStaticPod, flagsOf, hostPathOf } from './static-pods.ts'

export interface LogFile {
  path: string
  /** What it frees. */
  amount: number
  modified: number
  /** Nothing writes to it any more, so it can be deleted. Any other is emptied. */
  isClosed: boolean
  isAudit: boolean
}

/** logrotate's endings, kubelet's, and those of the API server's audit log. */
const ROTATION = /(?:\.\d{1,3}|[-.]\d{4}-?\d\d-?\d\d(?:-?\d+)?|\.old)?(?:\.(?:gz|xz|bz2|zst))?$/
const DATED_INSIDE = /-\d{4}-\d\d-\d\dT[\d.-]+\.log$/
const LOG_NAME = /[._]log$|^(?:syslog|messages|secure|debug|dmesg|cron|maillog|spooler|mail\.(?:err|info|warn))$/
/** Kafka, LevelDB and their like keep data in files such as 000003.log. */
const DATABASE = /^\d{6,}\.log/
const ARCHIVED_JOURNAL = /@.+\.journal~?$/
/** A program that was never told of the rotation still writes to the renamed file. */
const IDLE_MS = 600_000
const SMALLEST_TO_EMPTY = 2 ** 20
/** The shares of a disk to free beyond the least, if logs allow, so that it is not short again at once. */
const MARGINS = [0.05, 0.01]
/** With nothing free, root may also have used the 5% that ext4 keeps for it, and that is filled up first. */
const MARGINS_WHEN_FULL = [0.1, ...MARGINS]

/** Those under /var/log, and Docker's logs of containers. Only a name tells a log, and only regular files count. */
export async function findLogs(host: Host, disk: Disk, measure: Measure, seconds: number): Promise<LogFile[]> {
  const { files } = host
  const mounts = readMounts(files)
  const isOnDisk = (path: string) => mountOf(mounts, path)?.device === mountOf(mounts, disk.mount)?.device
  const containers = join(disk.holds.runtime ?? '/var/lib/docker', 'containers')
  const tops = unique(['/var/log', '/var/log/pods', '/var/log/journal', containers].map(files.realpath))
  const data = [findEtcd(host)?.dataDir ?? [], readKubelet(host).rootDir].flat().map(files.realpath)
  const auditLog = apiAuditLog(host)
  const logs = new Map<string, LogFile>()
  await visitFiles(files, tops.filter(isOnDisk), seconds, (path, info) => {
    if (info.type !== 'file' || (info.stats?.nlink ?? 1) > 1 || data.some((folder) => isWithin(path, folder))) return
    const name = basename(path)
    const stem = name.replace(ROTATION, '')
    const isJournal = ARCHIVED_JOURNAL.test(name)
    if (!isJournal && (!LOG_NAME.test(stem) || DATABASE.test(name))) return
    const isRotated = stem !== name || DATED_INSIDE.test(name)
    const isIdle = measure === 'inodes' || /\.(?:gz|xz|bz2|zst)$/.test(name) || Date.now() - info.modified > IDLE_MS
    const isClosed = isJournal || (isRotated && isIdle)
    const amount = measure === 'bytes' ? bytesOf(info) : 1
    if (isClosed ? amount === 0 : amount < SMALLEST_TO_EMPTY) return
    const isAudit = /audit/i.test(path) || (auditLog !== undefined && path.startsWith(auditLog))
    logs.set(path, { path, amount, modified: info.modified, isClosed, isAudit })
  })
  return [...logs.values()]
}

/**
 * The closed ones go first, from the oldest. One that is in use is emptied only where they would not do, and then the
 * largest. Undefined if all of them together would leave the disk short.
 */
export function chooseLogs(logs: LogFile[], disk: Disk, measure: Measure): LogFile[] | undefined {
  const room = disk[measure]!
  const margins = measure === 'bytes' && room.free === 0 ? MARGINS_WHEN_FULL : MARGINS
  const lacking = margins.map((margin) => leastFree(room, measure) + room.total * margin - room.free)
  let needed = lacking.find((amount) => amount <= totalOf(logs))
  if (needed === undefined) return undefined
  const closed = logs.filter(({ isClosed }) => isClosed).sort((a, b) => a.modified - b.modified)
  const inUse = logs.filter(({ isClosed }) => !isClosed).sort((a, b) => b.amount - a.amount)
  const inClosed = totalOf(closed)
  const chosen: LogFile[] = []
  for (const log of [...inUse, ...closed]) {
    if (needed <= (log.isClosed ? 0 : inClosed)) continue
    chosen.push(log)
    needed -= log.amount
  }
  return chosen
}

export function totalOf(logs: LogFile[]): number {
  return logs.reduce((sum, { amount }) => sum + amount, 0)
}

/** Without its ending, so that its rotated copies begin alike. */
function apiAuditLog(host: Host): string | undefined {
  const pod = findStaticPod(host, 'kube-apiserver')
  const path = pod && flagsOf(pod)['audit-log-path']
  return path?.startsWith('/') ? host.files.realpath(hostPathOf(pod!, path)).replace(/\.log$/, '') : undefined
}
