// A backup's name says what is in it, so that an encrypted one can be listed and checked without its key.
import { basename, join } from 'node:path'
import { kindOf, listDirectory, statIfThere } from '../files/disk.ts'
import { statePath } from '../model/paths.ts'

export interface ListedBackup {
  path: string
  cluster: string
  /** Milliseconds since 1970. */
  created: number
  revision: number
  size: number
  encrypted: boolean
}

/** `hash` is the start of the whole file's SHA-256. */
type BackupName = Omit<ListedBackup, 'path' | 'size'> & { hash: string }

const HASH_DIGITS = 12
const NAME = /^etcd-([\da-f]{8})-(\d{8}T\d{6})Z-r(\d{1,16})-([\da-f]{12})\.tar(\.age)?$/

export function defaultBackupFolder(): string {
  return statePath('backups')
}

/** Newest first. It reads no file, so it does not say that they are whole. */
export function listBackups(folder = defaultBackupFolder()): ListedBackup[] {
  const paths = kindOf(folder) ? listDirectory(folder).map((name) => join(folder, name)) : []
  const backups = paths.flatMap((path) => {
    const name = parseBackupName(path)
    // Another run's retention may remove it at any moment.
    const stats = name && statIfThere(path)
    if (!stats?.isFile()) return []
    const { cluster, created, revision, encrypted } = name!
    return { path, cluster, created, revision, size: Number(stats.size), encrypted }
  })
  return backups.sort((a, b) => b.created - a.created || b.revision - a.revision)
}

export function backupName({ cluster, created, revision, hash, encrypted }: BackupName): string {
  const time = new Date(created).toISOString().replace(/[-:]|\.\d+/g, '')
  return `etcd-${cluster}-${time}-r${revision}-${hash.slice(0, HASH_DIGITS)}.tar${encrypted ? '.age' : ''}`
}

export function parseBackupName(path: string): BackupName | undefined {
  const [, cluster, time = '', revision, hash, age] = NAME.exec(basename(path)) ?? []
  const created = Date.parse(time.replace(/(....)(..)(..)T(..)(..)(..)/, '$1-$2-$3T$4:$5:$6Z'))
  if (!cluster || !hash || Number.isNaN(created)) return undefined
  return { cluster, created, revision: Number(revision), hash, encrypted: age !== undefined }
}
