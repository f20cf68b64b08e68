import { defaulted, defineSpec, flag, listOf, mapping, optional, required, text } from '#protocol/spec.ts'
import { allowDowntime, byteCount } from '../space-arguments.ts'

export const planEtcdCompaction = defineSpec({
  name: 'plan_etcd_compaction',
  about:
    'Decides from what `etcd_space` found whether compacting is worth it, and where a copy of the data fits. It ' +
    'refuses if a member is on none of the hosts, if a disk has no room to defragment, or if the alarm CORRUPT is raised.',
  args: {
    hosts: required(listOf(text), 'The hosts of all members.'),
    spaces: required(listOf(mapping), 'What `etcd_space` gave on each of them, in the same order.'),
    quota: optional(byteCount, 'The quota that the members are about to get.'),
    again: defaulted(flag, false, 'Compact even if there is little to gain.'),
    allow_downtime: allowDowntime,
  },
  returns: {
    due: 'Whether NOSPACE is raised, or a database is nearly full or has much free space inside.',
    copy_on: 'A host with room for a copy, if there is one and compacting is due.',
    quota: 'The lowest quota that a member will have, or none if all have it turned off.',
  },
  runOnce: true,
  rerun: 'always',
})
