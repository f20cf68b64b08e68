export default [
  {
    live: 'It needs a disk; test/agent/cluster/machine-disks.ts and test/catalogue/faults/logs-fill-disk.yml cover it.',
  },
]
