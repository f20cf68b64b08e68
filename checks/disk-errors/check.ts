import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { partsOn, writesTo } from '../shared/host/parts.ts'

const RECENT_SECONDS = 300
const QUOTED = 3
const FAILURE =
  /I\/O error|\berror, dev |EXT4-fs error|XFS .*(?:[Cc]orruption|[Ss]hut(?:ting)? ?down)|BTRFS:? (?:error|critical)/
/** A device that lacks a command refuses it once, and the kernel does without. */
const HARMLESS = /DISCARD|WRITE_ZEROES|WRITE_SAME|operation not supported/

export default defineCheck({
  id: 'disk-errors',
  finds: 'I/O errors or a damaged file system on a disk that kubelet, the runtime or etcd writes to',
  before: ['read-only-disk'],
  explains: [
    {
      sample: 'blk_update_request: I/O error, dev sda, sector 2048',
      pattern: /I\/O error|input\/output error|EXT4-fs error|structure needs cleaning/i,
      cause: 'a disk is failing, or its file system is damaged',
    },
  ],
  needs: ['kernelLog', 'disks'],
  evaluate: ({ kernelLog, disks = [] }) =>
    disks.flatMap((disk): Draft | [] => {
      const { mount, holds, readOnly, isUnreadable, devices } = disk
      // Errors that have stopped a file system are not over, however old they are.
      const isStopped = readOnly.length > 0 || isUnreadable
      const lines = (kernelLog?.lines ?? []).filter(
        ({ age, text }) =>
          (isStopped || age <= RECENT_SECONDS) &&
          FAILURE.test(text) &&
          !HARMLESS.test(text) &&
          text.split(/[\s,():]+/).some((word) => devices.includes(word)),
      )
      if (lines.length === 0 && !isUnreadable) return []
      return {
        subject: mount,
        severity: 'error',
        message: `The disk under ${mount} has I/O errors`,
        evidence: [
          `it holds ${Object.values(holds).join(', ')}${isUnreadable ? ', and cannot be read' : ''}`,
          ...lines.slice(-QUOTED).map(({ text }) => text),
        ],
        advice:
          `${holds.etcd ? 'Back up etcd from another member first. ' : ''}Drain the node, and check the disk or its ` +
          'storage, as with `smartctl -a`. Then check the file system while it is unmounted, or replace the disk.',
        breaks: [writesTo(disk), ...partsOn(Object.keys(holds))],
      }
    }),
})
