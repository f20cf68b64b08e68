import { defineCheck, PART } from '#controller/doctor/check.ts'
import { LIMITS } from '#protocol/shortage.ts'
import { nearLimits } from '../shared/host/near-limits.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'file-limit',
  finds: 'file handles that are used up, on the host or in the process of kubelet or the runtime',
  before: ['node-prereqs'],
  explains: [
    {
      sample: 'accept4: too many open files',
      pattern: /too many open files|file-max limit \d+ reached/i,
      cause: 'the host or the process has no file handles left',
    },
  ],
  repairs: sharedRepairs('prepare-node'),
  needs: ['limits'],
  evaluate: (node) =>
    nearLimits(node, {
      [LIMITS.files]: {
        noun: 'file handles',
        symptoms: ['programs fail with "too many open files in system"'],
        breaks: [PART.pods],
      },
      [LIMITS.unitFiles]: {
        noun: 'the open files that its unit allows',
        advice:
          "Raise `LimitNOFILE` in a drop-in of the unit, and restart it. New containers inherit the runtime's limit.",
        isManual: () => true,
      },
    }),
})
