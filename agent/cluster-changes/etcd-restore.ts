import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { Bolt } from '#lib/etcd/bolt.ts'
import { fromDescriptor } from '#lib/open-file.ts'
import { verified } from '#lib/pieces.ts'
import { syncPath } from '#lib/stored.ts'
import type { ChangeOf } from '#protocol/change.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { databasePatches, firstLog } from '../formats/etcd/new-cluster.ts'
import { WAL_FILE_BYTES } from '../formats/etcd/wal.ts'
import { DATABASE } from '../kubeadm/etcd-data.ts'
import { refuseMounts } from '../os/mounts.ts'
import { requireRoom } from '../os/room.ts'
import type { WritableHost } from '../os/writable-host.ts'

type Restore = ChangeOf<'etcd-restore'>

export const etcdRestore: ChangeHandler<Restore> = {
  live: false,
  summary: ({ path }) => `restore the snapshot into ${path}`,
  // By the time of a rollback the folder holds all that has been written since, so it is kept.
  undo: 'nothing',
  tidy: discardDraft,
  async apply(change, host) {
    const [folder, draft] = [change.path, draftOf(change)].map((path) => host.disk.locate(path)) as [string, string]
    if (fs.existsSync(folder)) return
    discardDraft(change, host)
    requireRoom(dirname(folder), change.snapshot!.size, 'The restored data')
    try {
      for (const inner of ['snap', 'wal']) fs.mkdirSync(join(draft, inner), { recursive: true, mode: 0o700 })
      await writeDatabase(join(draft, DATABASE), change)
      const { wal, snap } = firstLog(change.cluster, change.name)
      for (const { path, bytes } of [wal, snap]) fs.writeFileSync(join(draft, path), bytes, { mode: 0o600 })
      fs.truncateSync(join(draft, wal.path), WAL_FILE_BYTES)
      for (const entry of [...fs.readdirSync(draft, { recursive: true, encoding: 'utf8' }), '.']) {
        fs.chownSync(join(draft, entry), change.uid, change.gid)
        syncPath(join(draft, entry))
      }
      host.disk.move(draftOf(change), change.path)
    } finally {
      discardDraft(change, host)
    }
  },
  preview: ({ path, uid, gid }, overlay) =>
    overlay.put(path, { type: 'directory', mode: 0o700, uid, gid, size: 0, modified: Date.now() }),
}

async function writeDatabase(path: string, { snapshot, cluster }: Restore): Promise<void> {
  const fd = fs.openSync(path, 'wx+', 0o600)
  try {
    for await (const piece of verified(snapshot!)) fs.writeFileSync(fd, piece)
    const patches = databasePatches(new Bolt(fromDescriptor(fd)), cluster)
    fs.ftruncateSync(fd, patches[0]!.offset)
    for (const { offset, bytes } of patches)
      for (let done = 0; done < bytes.length;) done += fs.writeSync(fd, bytes, done, bytes.length - done, offset + done)
  } finally {
    fs.closeSync(fd)
  }
}

/** It always has the same name, so that what a killed run left is cleared by the next. */
function draftOf({ path }: Restore): string {
  return join(dirname(path), '.nodemend-restore.tmp')
}

function discardDraft(change: Restore, { disk }: WritableHost): void {
  refuseMounts(disk, draftOf(change), 'remove')
  disk.remove(draftOf(change))
}
