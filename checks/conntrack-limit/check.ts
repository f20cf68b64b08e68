import { defineCheck } from '#controller/doctor/check.ts'
import { LIMITS } from '#protocol/shortage.ts'
import { nearLimits } from '../shared/host/near-limits.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'conntrack-limit',
  finds: 'a table of tracked connections that is full, or nearly',
  before: ['node-prereqs'],
  explains: [
    {
      sample: 'nf_conntrack: table full, dropping packet',
      pattern: /conntrack: table full/,
      cause: 'the node has more connections than the kernel may track',
    },
  ],
  repairs: sharedRepairs('prepare-node'),
  needs: ['limits'],
  evaluate: (node) =>
    nearLimits(node, {
      [LIMITS.conntrack]: {
        noun: 'conntrack entries',
        symptoms: ['new connections and DNS queries time out now and then, and so do probes'],
        advice: 'kube-proxy sets this limit whenever it starts, so raise `conntrack.min` in its ConfigMap too.',
      },
    }),
})
