import { appendFileSync, truncateSync } from 'node:fs'
import { syncPath } from '#lib/stored.ts'
import type { ChangeOf } from '#protocol/change.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { commitOfAll } from '../formats/etcd/wal.ts'
import { readWal } from '../kubeadm/etcd-data.ts'

export const etcdCommitLog: ChangeHandler<ChangeOf<'etcd-commit-log'>> = {
  live: false,
  summary: ({ path }) => `commit every write that ${path} holds`,
  undo: 'irreversible',
  async apply({ path }, { files, disk }) {
    const end = await readWal(files, path)
    if (end.committed >= end.lastIndex) return
    const file = disk.locate(files.realpath(end.path))
    // Only zeros follow, or a record that a crash has torn.
    truncateSync(file, end.offset)
    appendFileSync(file, commitOfAll(end))
    syncPath(file)
  },
}
