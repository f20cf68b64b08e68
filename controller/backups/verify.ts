import { badUsage } from '#lib/errors.ts'
import { hashFile } from '../agents/transfers.ts'
import { badBackup } from './damage.ts'
import { parseBackupName } from './list.ts'
import { openFile } from './open-file.ts'
import { isArchive, isEncrypted, openBackup, type BackupIndex } from './open.ts'
import { verifySnapshot } from './snapshot.ts'

/** What could be checked: all of a backup, only the hash in an encrypted one's name, or a plain snapshot of etcd. */
export type Verified = { checked: 'contents'; index: BackupIndex } | { checked: 'name' | 'snapshot' }

/** Throws unless the file is whole. */
export async function verifyBackup(path: string, identityFile?: string): Promise<Verified> {
  if (isEncrypted(path) && !identityFile) {
    if (!parseBackupName(path))
      throw badUsage(
        `${path} is encrypted, and its name no longer holds its hash.`,
        'Give its key with --identity FILE.',
      )
    if (await matchesItsName(path)) return { checked: 'name' }
    throw badBackup(path, 'is cut off or altered: it does not match the hash in its name')
  }
  if (isArchive(path)) {
    const { index, close } = await openBackup(path, identityFile)
    close()
    return { checked: 'contents', index }
  }
  const file = openFile(path)
  await verifySnapshot(path, file).finally(file.close)
  return { checked: 'snapshot' }
}

export async function matchesItsName(path: string): Promise<boolean> {
  const hash = parseBackupName(path)?.hash
  return hash !== undefined && (await hashFile(path, 'sha256')).sha256.startsWith(hash)
}
