import { defineSpec, signature } from '#protocol/spec.ts'

export const etcdCompact = defineSpec({
  name: 'etcd_compact',
  about:
    'Drops all earlier versions of the objects in etcd, on every member. This cannot be undone, and the database ' +
    'shrinks only with `etcd_defragment`. Run it once, on the host of any member.',
  args: {},
  returns: { revision: 'The revision that the history now starts at.' },
  agent: signature<{}, { revision: number }>(),
})
