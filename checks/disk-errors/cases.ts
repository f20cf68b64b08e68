import { addDisk, crashKubelet, kernelSaid } from '../../test/support/sample-machine.ts'

const failed = (device, op = '0x1:(WRITE)') => `blk_update_request: I/O error, dev ${device}, sector 2048 op ${op}`

export const cases = {
  'under kubelet': [({ w1 }) => (addDisk(w1), kernelSaid(w1, [30, failed('sda')])), 'error disk-errors w1'],
  'of the file system': [
    ({ w1 }) => (addDisk(w1), kernelSaid(w1, [30, 'EXT4-fs error (device sda1): ext4_lookup:1855: inode #2'])),
    'error disk-errors w1',
  ],
  'on other devices': [({ w1 }) => (addDisk(w1), kernelSaid(w1, [30, failed('fd0')], [9, failed('sdaa')]))],
  'a command that the device lacks': [({ w1 }) => (addDisk(w1), kernelSaid(w1, [30, failed('sda', '0x3:(DISCARD)')]))],
  'they are over': [({ w1 }) => (addDisk(w1), kernelSaid(w1, [400, failed('sda')]))],
  'unless the disk is still read-only': [
    ({ w1 }) => (addDisk(w1, { readOnly: ['kubelet'] }), kernelSaid(w1, [9000, failed('sda')]), crashKubelet(w1)),
    'error disk-errors w1',
  ],
}
