import { renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isError, NodemendError } from '#lib/errors.ts'
import { takeLock } from '#lib/pid-lock.ts'
import { readIfThere } from '#lib/stored.ts'
import type { ChangeOf } from '#protocol/change.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { retry } from './retry.ts'

export const swapLockFile: ChangeHandler<ChangeOf<'swap-lock-file'>> = {
  live: true,
  summary: ({ path }) => `write ${path}`,
  undo: 'nothing',
  apply: ({ path, from, to }, host) =>
    retry(
      host,
      (error) => isError(error, 'locked'),
      async () => swap(host.disk.locate(path), from, to),
    ),
}

/** It is not synced, since etcd may share the disk. A holder writes again what a power cut has lost. */
function swap(path: string, from: string | undefined, to: string): void {
  const writer = takeLock(join(dirname(path), 'writer'), {})
  if (!('lock' in writer)) throw new NodemendError('locked', `Another agent is writing ${path}`)
  try {
    if (readIfThere(path) !== from) throw new NodemendError('conflict', `Another run has just written ${path}`)
    writeFileSync(`${path}.tmp`, to, { mode: 0o600 })
    renameSync(`${path}.tmp`, path)
  } finally {
    writer.lock.release()
  }
}
