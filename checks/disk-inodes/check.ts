import { defineCheck } from '#controller/doctor/check.ts'
import { shortDisks } from '../shared/host/short-disks.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'disk-inodes',
  finds: "a disk with fewer inodes than kubelet's eviction thresholds ask for, and the folders with most files",
  after: ['disk-space'],
  before: ['node-prereqs'],
  explains: [
    {
      sample: 'The node was low on resource: inodes',
      pattern: /low on resource: inodes|attempting to reclaim inodes|disk-?pressure|no space left on device/i,
      cause: 'a disk has too many files, however much space is free',
    },
  ],
  repairs: sharedRepairs('free-disk'),
  needs: ['disks'],
  evaluate: (node) => shortDisks(node, 'inodes'),
})
