import { defineCheck, PART } from '#controller/doctor/check.ts'
import { LIMITS, MOST_PIDS } from '#protocol/shortage.ts'
import { nearLimits } from '../shared/host/near-limits.ts'
import { sharedRepairs } from '../shared/repairs.ts'

const ofHost = {
  symptoms: ['nothing starts, with "fork: Resource temporarily unavailable"'],
  advice: "If one program leaks them, restart it, and give pods a limit with kubelet's `podPidsLimit`.",
  breaks: [PART.kubelet, PART.readiness, PART.runtime, PART.pods],
}

export default defineCheck({
  id: 'pid-limit',
  finds: 'process ids or threads that are used up, on the host or in the unit of kubelet or the runtime',
  before: ['node-prereqs'],
  explains: [
    {
      sample: 'runtime: failed to create new OS thread',
      pattern:
        /failed to create new OS thread|pthread_create failed|fork.*resource temporarily unavailable|pid-?pressure/i,
      cause: 'the host or the unit has no process ids left',
    },
  ],
  repairs: sharedRepairs('prepare-node'),
  needs: ['limits'],
  evaluate: (node) =>
    nearLimits(node, {
      [LIMITS.pids]: { ...ofHost, noun: 'process ids', isManual: ({ max }) => max >= MOST_PIDS },
      // The kernel sizes this one by the memory that threads take.
      [LIMITS.threads]: { ...ofHost, noun: 'threads', isManual: () => true },
      [LIMITS.unitTasks]: { noun: 'the tasks that its unit allows' },
    }),
})
