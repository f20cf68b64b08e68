import { accessSync, constants, realpathSync, rmSync, statfsSync } from 'node:fs'
import { join } from 'node:path'
import { sha256 } from '#lib/data.ts'
import { badArguments, errnoOf, failure, messageOf, NodemendError, refuse } from '#lib/errors.ts'
import { takeLock, type PidLock } from '#lib/pid-lock.ts'
import { listIfThere, makePrivateDir, syncPath } from '#lib/stored.ts'
import { byteSize } from '#lib/words.ts'
import { Download, hashFile } from '../agents/transfers.ts'
import { MIB } from '../files/disk.ts'
import { statePath } from '../model/paths.ts'
import { rememberFolder } from './folders.ts'
import { backupName, type ListedBackup } from './list.ts'
import { isEncrypted, openBackup } from './open.ts'

const MAKE_ROOM = 'The earlier backups are untouched. Free some space there, or name another `backup_dir`.'

/** `revision` and `sha256` are the host's words. */
interface Sent extends Pick<ListedBackup, 'created' | 'encrypted'> {
  revision: unknown
  sha256: unknown
}

/** A backup on its way into a folder. One run at a time has one for a cluster there. Call `close` last. */
export class Draft {
  readonly download: Download
  readonly #folder: string
  readonly #cluster: string
  readonly #lock: PidLock<null>

  constructor(folder: string, cluster: string) {
    const prefix = `.nodemend-backup-${cluster}-`
    this.#folder = folder
    this.#cluster = cluster
    this.#lock = lockFolder(folder, cluster)
    this.download = new Download(join(folder, cluster), [], prefix)
    // With the lock in hand, these can only be what a killed run has left.
    for (const name of listIfThere(folder))
      if (name.startsWith(prefix) && name.endsWith('.tmp')) rmSync(join(folder, name), { force: true })
  }

  requireRoom(snapshotSize: number): void {
    const { bavail, bsize, blocks } = statfsSync(this.#folder)
    const [free, needed] = [bavail * bsize, snapshotSize + MIB]
    // Some network file systems report no size at all.
    if (blocks > 0 && free < needed)
      refuse(`The backup needs ${byteSize(needed)} in ${this.#folder}, which has ${byteSize(free)} free`, MAKE_ROOM)
  }

  throwIfNotStored(): void {
    try {
      this.download.finish()
    } catch (error) {
      if (!errnoOf(error)) throw error
      throw failure(`The backup could not be written to ${this.#folder}: ${messageOf(error)}`, MAKE_ROOM)
    }
  }

  /** Reads back what has arrived, and only then gives it its name. */
  async keep({ created, encrypted, revision, sha256: sentHash }: Sent): Promise<ListedBackup> {
    const { draft } = this.download
    const cluster = this.#cluster
    const found = this.download.finish() && (await hashFile(draft, 'sha256'))
    if (!found || found.sha256 !== sentHash || isEncrypted(draft) !== encrypted || !isRevision(revision))
      throw failure('what arrived is not what the host has sent', 'Run the backup again.')
    if (!encrypted) {
      const { index, close } = await openBackup(draft)
      close()
      if (index.cluster !== cluster) throw failure("what arrived is another cluster's", 'Run the backup again.')
    }
    const path = join(this.#folder, backupName({ cluster, created, revision, encrypted, hash: found.sha256 }))
    this.download.keep(0o600, path)
    // The name must be on the disk before an older backup goes.
    syncPath(this.#folder)
    rememberFolder(this.#folder)
    return { path, cluster, created, revision, size: found.size, encrypted }
  }

  close(): void {
    this.download.discard()
    this.#lock.release()
  }
}

function lockFolder(folder: string, cluster: string): PidLock<null> {
  try {
    makePrivateDir(folder)
    accessSync(folder, constants.W_OK)
  } catch (error) {
    throw badArguments(`Cannot write to ${folder}: ${messageOf(error)}`, 'Name a folder of your own as `backup_dir`.')
  }
  const attempt = takeLock(statePath('backup-locks', `${cluster}-${sha256(realpathSync(folder)).slice(0, 16)}`), null)
  if ('lock' in attempt) return attempt.lock
  const message = `process ${attempt.holder.processes[0]?.pid} is already backing up this cluster to ${folder}`
  throw new NodemendError('locked', message, { hint: 'Wait for it to end.' })
}

function isRevision(value: unknown): value is number {
  return Number.isSafeInteger(value) && Number(value) >= 0
}
