import { defineSpec, integer, optional, signature } from '#protocol/spec.ts'
import { allowDowntime } from '../space-arguments.ts'

export const etcdDefragment = defineSpec({
  name: 'etcd_defragment',
  about:
    "Gives the free space inside this member's database back to the disk, and waits until every member answers. The " +
    'member serves nothing meanwhile, so it refuses while another is down. Run it on one host at a time.',
  args: {
    compacted: optional(integer, 'The `revision` of `etcd_compact`. The member first finishes that compaction.'),
    allow_downtime: allowDowntime,
  },
  returns: { size: 'The bytes of the database afterwards.' },
  agent: signature<{}, { size: number }>(),
})
