import { defaulted, defineSpec, flag } from '#protocol/spec.ts'
import { preflight } from '../../arguments.ts'

export const freeDisk = defineSpec({
  name: 'free_disk',
  about:
    "Deletes old logs and archived journals, and empties large logs, until each of a node's disks is above kubelet's " +
    'thresholds again. It refuses if logs are not what fills a disk. What it deletes cannot be restored.',
  args: {
    include_audit_logs: defaulted(flag, false, 'Also take the audit logs of auditd and the API server.'),
    preflight,
  },
})
