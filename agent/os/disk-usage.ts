import { join, relative } from 'node:path'
import { orUndefined } from '#lib/data.ts'
import type { Measure } from '#protocol/shortage.ts'
import type { FileInfo, Files } from '../api/host.ts'
import { readMounts } from './mounts.ts'
import { timeSlices } from './time-slices.ts'

/** Sizes are summed this far below the mount point, as in /var/lib/containerd. */
const DEPTH = 3
const SHOWN = 4

export interface Usage {
  largest: { path: string; amount: number }[]
  /** Time ran out, so the amounts are too low. */
  isPartial: boolean
}

export async function largestFolders(files: Files, top: string, measure: Measure, seconds: number): Promise<Usage> {
  const amounts = new Map<string, number>()
  const isWhole = await visitFiles(files, [top], seconds, (path, info) => {
    const parts = relative(top, path).split('/')
    // Many small files are told by their folder, and one large file by its name.
    const place = join(top, ...parts.slice(0, measure === 'bytes' ? DEPTH : Math.min(DEPTH, parts.length - 1)))
    amounts.set(place, (amounts.get(place) ?? 0) + (measure === 'bytes' ? bytesOf(info) : 1))
  })
  const sorted = [...amounts].map(([path, amount]) => ({ path, amount })).sort((a, b) => b.amount - a.amount)
  const largest = sorted.slice(0, SHOWN).filter(({ amount }) => amount > sorted[0]!.amount / 100)
  return { largest, isPartial: !isWhole }
}

/** What it takes on the disk, which for a sparse file is less than its size. */
export function bytesOf({ stats, size }: FileInfo): number {
  return stats ? stats.blocks * 512 : size
}

/**
 * Visits what lies below the folders, without following a link or crossing a mount. Shallow entries come first and /usr
 * last, so that a walk which is cut short has seen the likely places. False if the time has run out.
 */
export async function visitFiles(
  files: Files,
  tops: string[],
  seconds: number,
  visit: (path: string, info: FileInfo) => void,
): Promise<boolean> {
  const points = new Set(readMounts(files).map(({ point }) => point))
  const hasTime = timeSlices(seconds)
  const [soon, last] = [[...tops], [] as string[]]
  for (const queue of [soon, last]) {
    for (const folder of queue) {
      for (const name of orUndefined(() => files.list(folder)) ?? []) {
        if (!(await hasTime())) return false
        const path = join(folder, name)
        const info = points.has(path) ? undefined : orUndefined(() => files.lstat(path))
        if (info) visit(path, info)
        if (info?.type === 'directory') (path === '/usr' ? last : queue).push(path)
      }
    }
  }
  return true
}
