// The folders that backups have gone to, so that the list and the metrics need not be told of each `backup_dir`.
import { realpathSync } from 'node:fs'
import { orUndefined, sha256, unique } from '#lib/data.ts'
import { listIfThere, readStored, writeStored } from '#lib/stored.ts'
import { statePath } from '../model/paths.ts'
import { defaultBackupFolder, listBackups, newestFirst, type ListedBackup } from './list.ts'

const FORMAT = 1
const RECORDS = 'backup-folders'

export function rememberFolder(folder: string): void {
  writeStored(statePath(RECORDS, `${sha256(folder).slice(0, 16)}.json`), FORMAT, { folder })
}

/** Newest first. A folder or a record that cannot be read hides no other, and the next backup writes its record again. */
export function listKnownBackups(): ListedBackup[] {
  const recorded = listIfThere(statePath(RECORDS)).flatMap((name) => orUndefined(() => readFolder(name)) ?? [])
  const folders = [defaultBackupFolder(), ...recorded].flatMap(
    (folder) => orUndefined(() => realpathSync(folder)) ?? [],
  )
  return unique(folders)
    .flatMap((folder) => orUndefined(() => listBackups(folder)) ?? [])
    .sort(newestFirst)
}

function readFolder(name: string): string | undefined {
  return readStored(statePath(RECORDS, name), FORMAT, ({ folder }) => (typeof folder === 'string' ? folder : undefined))
}
