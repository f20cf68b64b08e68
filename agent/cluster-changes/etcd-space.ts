import { messageOf } from '#lib/errors.ts'
import type { ChangeOf } from '#protocol/change.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { isUnsettled } from './etcd-members.ts'
import { retry } from './retry.ts'

const TEST_KEY = '/nodemend/test-write'

// The API server's compactor keeps its own count in compact_rev_key, which is left alone: it fails once on a revision
// that is already gone, and goes on from the present one.
export const etcdCompact: ChangeHandler<ChangeOf<'etcd-compact'>> = {
  live: true,
  summary: () => "compact etcd's history",
  undo: 'irreversible',
  async apply({ revision }, host) {
    try {
      await retry(host, isUnsettled, () => host.etcd().compact(revision))
    } catch (error) {
      if (!messageOf(error).includes('revision has been compacted')) throw error
    }
  },
}

export const etcdDefragment: ChangeHandler<ChangeOf<'etcd-defragment'>> = {
  live: true,
  summary: () => "defragment the etcd member's database",
  undo: 'nothing',
  apply: async (_change, host) => void (await host.etcd().defragment()),
}

export const etcdTestWrite: ChangeHandler<ChangeOf<'etcd-test-write'>> = {
  live: true,
  summary: () => `write and delete the key ${TEST_KEY} in etcd`,
  undo: 'nothing',
  apply: (_change, host) =>
    retry(host, isUnsettled, async () => {
      await host.etcd().put(TEST_KEY, host.runId)
      await host.etcd().delete(TEST_KEY)
    }),
}
