import { defineCheck } from '#controller/doctor/check.ts'
import { ETCD_TIMEOUT } from '../shared/errors.ts'
import { shortDisks } from '../shared/host/short-disks.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'disk-space',
  finds: "a disk with less space than kubelet's eviction thresholds ask for, and the folders that fill it",
  after: ['read-only-disk'],
  before: ['node-prereqs'],
  explains: [
    {
      sample: 'The node was low on resource: ephemeral-storage',
      pattern:
        /low on resource: ephemeral-storage|failed to garbage collect required amount|disk-?pressure|no space left on device/i,
      cause: 'a disk is short of space',
    },
    { ...ETCD_TIMEOUT, cause: 'the disk under its data has no space left' },
  ],
  repairs: sharedRepairs('free-disk'),
  needs: ['disks'],
  evaluate: (node) => shortDisks(node, 'bytes'),
})
