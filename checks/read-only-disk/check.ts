import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { partsOn, writesTo } from '../shared/host/parts.ts'

export default defineCheck({
  id: 'read-only-disk',
  finds: "a read-only file system under kubelet, the runtime, etcd, the pods' logs or /etc/kubernetes",
  // Nothing that another check finds can be repaired on such a disk.
  before: ['stray-manifest'],
  explains: [
    {
      sample: 'open /var/lib/kubelet/pods: read-only file system',
      pattern: /read-only file system|Remounting filesystem read-only/i,
      cause: 'the file system is mounted read-only, as the kernel does after an error',
    },
  ],
  needs: ['disks'],
  evaluate: ({ disks = [] }) =>
    disks.flatMap((disk): Draft | [] => {
      const { mount, holds, readOnly } = disk
      if (readOnly.length === 0) return []
      const breaks = partsOn(readOnly)
      return {
        subject: mount,
        // Only renewals and upgrades write to /etc/kubernetes.
        severity: breaks.length > 0 ? 'error' : 'warning',
        message: `The file system of ${holds[readOnly[0]!]} is read-only`,
        evidence: [`/proc/self/mountinfo has ro for ${readOnly.map((use) => holds[use]).join(', ')}`],
        advice:
          'If `journalctl -k` shows errors of the disk, drain the node and reboot it with a check of the file system, ' +
          'since a remount would add to the damage. Otherwise remount it with `mount -o remount,rw`, and correct /etc/fstab.',
        breaks,
        follows: [writesTo(disk)],
      }
    }),
})
