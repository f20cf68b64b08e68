import { addDisk, crashKubelet, GIB } from '../../test/support/sample-machine.ts'

function fill(node, free, logsSuffice, more) {
  const disk = addDisk(node, { filling: { bytes: { largest: [], inLogs: 0, logsSuffice, ...more } } })
  disk.bytes.free = free * GIB
  node.system.disks[0].freeSpace = free / 100
  return disk.bytes
}

export const cases = {
  'above the threshold': [({ w1 }) => fill(w1, 16, true)],
  'below it, for logs': [({ w1 }) => fill(w1, 14, true), 'error disk-space w1 run free-disk --limit w1'],
  'for something else': [({ w1 }) => fill(w1, 8, false), 'error disk-space w1'],
  'for audit logs': [({ w1 }) => fill(w1, 8, 'with audit logs'), 'error disk-space w1'],
  'a low threshold also silences node-prereqs': [({ w1 }) => (fill(w1, 7, true).threshold.amount = 5 * GIB)],
  'without a threshold it is a warning': [({ w1 }) => delete fill(w1, 7, false).threshold, 'warning disk-space w1'],
  'a full one explains kubelet, and has no room for the run': [
    ({ w1 }) => (fill(w1, 0, true, { spareStateDir: '/run/nodemend' }), crashKubelet(w1)),
    'error disk-space w1 run free-disk --limit w1 -e nodemend_dir=/run/nodemend',
  ],
}
