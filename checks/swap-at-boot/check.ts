import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { HOST_PART, prepareNode } from '../shared/host/parts.ts'
import { partsOf } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'swap-at-boot',
  finds: 'swap that fstab, a unit or zram switches on at every boot, where kubelet does not bear it',
  before: ['node-prereqs'],
  explains: [
    {
      sample: 'failed to run Kubelet: running with swap on is not supported',
      pattern: /swap on is not supported/i,
      cause: '`swapoff` has lasted only until the next boot',
    },
  ],
  repairs: sharedRepairs('prepare-node'),
  needs: ['swapSources'],
  uses: ['system'],
  evaluate({ host, swapSources = [], system }): Draft[] {
    if (swapSources.length === 0) return []
    const draft = { subject: 'swap', repair: prepareNode(host) }
    const evidence = swapSources.map((source) => `${source} switches it on`)
    if (!system?.swap.length) {
      const message = 'The next boot switches swap on, and kubelet will not start with it'
      return [{ ...draft, severity: 'warning', message, evidence, breaks: [HOST_PART.swap] }]
    }
    return [
      {
        ...draft,
        severity: 'error',
        message: 'Swap is switched on at every boot, and kubelet will not start with it',
        evidence: [...evidence, `/proc/swaps lists ${system.swap.join(', ')}`],
        breaks: [HOST_PART.swap, ...partsOf('kubelet')],
      },
    ]
  },
})
