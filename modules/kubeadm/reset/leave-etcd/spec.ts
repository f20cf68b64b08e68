import { defineSpec, defineStep } from '#protocol/spec.ts'
import type { NodeIdentity } from '../model.ts'

export const leaveEtcd = defineSpec({
  name: 'leave_etcd',
  about:
    "Has another control plane take a snapshot, remove this node's etcd member and disarm its CORRUPT alarm. " +
    'An external etcd is only checked.',
  args: {},
})

export const removeMember = defineStep<NodeIdentity>('remove_member')
