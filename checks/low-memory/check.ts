import { defineCheck, PART, type Draft } from '#controller/doctor/check.ts'
import { byteSize } from '#lib/words.ts'
import { HOST_PART } from '../shared/host/parts.ts'

export default defineCheck({
  id: 'low-memory',
  finds: "less available memory than kubelet's eviction thresholds ask for, and the programs that take most",
  before: ['oom-kill'],
  explains: [
    {
      sample: 'The node was low on resource: memory',
      pattern: /low on resource: memory|memory-?pressure/i,
      cause: 'the node has less memory available than kubelet keeps free',
    },
  ],
  needs: ['memory'],
  evaluate({ memory }): Draft[] {
    if (!memory?.threshold || memory.free >= memory.threshold.amount) return []
    const { total, free, threshold, users } = memory
    return [
      {
        subject: 'memory',
        severity: 'error',
        message: 'So little memory is available that kubelet evicts pods',
        evidence: [
          `${byteSize(free)} of ${byteSize(total)} available`,
          `kubelet evicts below ${byteSize(threshold.amount)} (${threshold.setting})`,
          ...(users.length > 0
            ? [`most is taken by ${users.map(({ name, amount }) => `${name} (${byteSize(amount)})`).join(', ')}`]
            : []),
        ],
        symptoms: ['pods are evicted for MemoryPressure, and those without requests are not scheduled there'],
        advice:
          threshold.amount > total / 2
            ? 'That threshold is more than half of all the memory. Lower it, and restart kubelet.'
            : 'Give the pods that take most a memory limit, move some to other nodes, or add memory.',
        breaks: [HOST_PART.memory, PART.pods],
      },
    ]
  },
})
