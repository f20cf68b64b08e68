import { badUsage } from '#lib/errors.ts'
import { SNAPSHOT_MEMBER } from '#lib/etcd/backup-format.ts'
import type { OpenFile } from '#lib/open-file.ts'
import { readRange } from '../files/disk.ts'
import { readArchive, type BackupContent } from './archive.ts'
import { decrypt } from './decrypt.ts'
import { openFile } from './open-file.ts'

export type { BackupFile, BackupIndex } from '#lib/etcd/backup-format.ts'

export interface OpenedBackup extends BackupContent {
  /** The snapshot can be read until this is called. */
  close: () => void
}

/** Whether it starts as tar or age does, which a plain snapshot of etcd does not. */
export function isArchive(path: string): boolean {
  return isEncrypted(path) || hasText(path, 257, 'ustar') || hasText(path, 0, `${SNAPSHOT_MEMBER}\0`)
}

export function isEncrypted(path: string): boolean {
  return hasText(path, 0, 'age-encryption.org/')
}

/** Verifies every byte first. */
export async function openBackup(path: string, identityFile?: string): Promise<OpenedBackup> {
  const file = isEncrypted(path) ? await openEncrypted(path, identityFile) : openFile(path)
  try {
    return { ...(await readArchive(path, file)), close: file.close }
  } catch (error) {
    file.close()
    throw error
  }
}

async function openEncrypted(path: string, identityFile: string | undefined): Promise<OpenFile> {
  if (!identityFile)
    throw badUsage(`${path} is encrypted.`, 'Name the file that holds its age key with `-e backup_identity=FILE`.')
  const encrypted = openFile(path)
  try {
    return await decrypt(path, encrypted, identityFile)
  } finally {
    encrypted.close()
  }
}

function hasText(path: string, offset: number, text: string): boolean {
  return readRange(path, offset, text.length).toString('latin1') === text
}
