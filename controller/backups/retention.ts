import { rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { listBackups, type ListedBackup } from './list.ts'
import { matchesItsName } from './verify.ts'

/**
 * Keeps the verified backup and the good ones before it, `keep` in all. It never removes a later one, so two machines
 * that share the folder cannot remove each other's last.
 */
export async function removeOldBackups(verified: ListedBackup, keep: number) {
  const all = listBackups(dirname(verified.path)).filter(({ cluster }) => cluster === verified.cluster)
  const own = all.findIndex(({ path }) => path === verified.path)
  const older = own < 0 ? [] : all.slice(own + 1).map(({ path }) => path)
  const damaged: string[] = []
  // Reading them takes time, so it stops once it is clear that none has to go.
  let wanted = keep - 1
  while (wanted > 0 && older.length > wanted) {
    const path = older.shift()!
    if (await matchesItsName(path).catch(() => false)) wanted--
    else damaged.push(path)
  }
  const removed = wanted === 0 ? older : []
  for (const path of removed) rmSync(path, { force: true })
  return { removed, damaged }
}
