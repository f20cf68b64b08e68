// The files of an etcd member, read without etcd.
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { Bolt, DamagedData } from '#lib/etcd/bolt.ts'
import type { Files } from '../api/host.ts'
import { continueWal, emptyWal, WAL_FILE, type WalEnd } from '../formats/etcd/wal.ts'
import type { LocalEtcd } from './local-etcd.ts'

/** Where it is in the folder `member`. */
export const DATABASE = 'snap/db'

export function memberFolder({ dataDir }: LocalEtcd): string {
  return join(dataDir, 'member')
}

export function walFolder(etcd: LocalEtcd): string {
  return etcd.flags['wal-dir'] ? etcd.hostPath(etcd.flags['wal-dir']) : join(memberFolder(etcd), 'wal')
}

/** Throws DamagedData, here and below. Only a member that writes nothing can be read for certain. */
export async function withDatabase<T>(files: Files, path: string, read: (bolt: Bolt) => T | Promise<T>): Promise<T> {
  if (files.stat(path)?.type !== 'file') throw new DamagedData('it is missing')
  const file = files.open(path)
  try {
    return await read(new Bolt(file))
  } finally {
    file.close()
  }
}

/** `path` is the last file. Like etcd when it starts, this reads them all. */
export async function readWal(files: Files, folder: string): Promise<WalEnd & { path: string }> {
  const names = files.list(folder).filter((name) => WAL_FILE.test(name))
  if (names.length === 0) throw new DamagedData('it is missing')
  let end = emptyWal()
  for (const name of names) {
    try {
      end = continueWal(end, files.read(join(folder, name)) ?? Buffer.alloc(0), name === names.at(-1))
    } catch (error) {
      throw error instanceof DamagedData ? new DamagedData(`in ${name}, ${error.message}`) : error
    }
    await setImmediate()
  }
  return { ...end, path: join(folder, names.at(-1)!) }
}
