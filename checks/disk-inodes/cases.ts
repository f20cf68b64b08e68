import { addDisk } from '../../test/support/sample-machine.ts'

export const cases = {
  'above the threshold': [({ w1 }) => ((addDisk(w1).inodes.free = 6e4), (w1.system.disks[0].freeInodes = 0.06))],
  'below it': [
    ({ w1 }) => ((addDisk(w1).inodes.free = 4e4), (w1.system.disks[0].freeInodes = 0.04)),
    'error disk-inodes w1',
  ],
}
