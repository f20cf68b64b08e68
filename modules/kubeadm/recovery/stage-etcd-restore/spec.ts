import type { NewCluster } from '#protocol/change.ts'
import type { Body } from '#protocol/messages.ts'
import { defineSpec, required, signature } from '#protocol/spec.ts'
import { identity, restorePlan } from '../arguments.ts'

export const stageEtcdRestore = defineSpec({
  name: 'stage_etcd_restore',
  about:
    "Restores a snapshot into a new folder beside the member's data, which goes on running. The new cluster has a token " +
    'of its own, and its revision is bumped and marked as compacted. It needs no program on the host.',
  args: { plan: required(restorePlan, 'What check_etcd_restore gave.'), identity },
  agent: signature<{ snapshot: Body; cluster: NewCluster }>(),
})
