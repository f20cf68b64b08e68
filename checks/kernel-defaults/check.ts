import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { prepareNode } from '../shared/host/parts.ts'
import { partsOf } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'kernel-defaults',
  finds: "a sysctl that kubelet's `protectKernelDefaults` demands, and that is wrong now or after the next boot",
  before: ['node-prereqs'],
  explains: [
    {
      sample: 'invalid kernel flag: vm/overcommit_memory, expected value: 1, actual value: 0',
      pattern: /invalid kernel flag/i,
      cause: '`protectKernelDefaults` forbids kubelet to set it, and no sysctl file does',
    },
  ],
  repairs: sharedRepairs('prepare-node'),
  needs: ['kernelDefaults'],
  evaluate({ host, kernelDefaults = [] }): Draft[] {
    const wrong = kernelDefaults.filter(({ live, wanted }) => live !== undefined && live !== wanted)
    const lost = kernelDefaults.filter(({ isLostAtBoot }) => isLostAtBoot)
    if (wrong.length + lost.length === 0) return []
    return [
      {
        subject: 'sysctls',
        severity: wrong.length > 0 ? 'error' : 'warning',
        message: `The sysctls that protectKernelDefaults demands ${wrong.length > 0 ? 'are not set' : 'are lost at the next boot'}, and kubelet will not start without them`,
        evidence: [
          ...wrong.map(({ name, live, wanted }) => `${name} is ${live}, and must be ${wanted}`),
          ...lost.map(({ name, wanted, atBoot }) =>
            atBoot
              ? `${atBoot.path}:${atBoot.line} has \`${atBoot.text}\`, and it must be ${wanted}`
              : `no file sets ${name} to ${wanted}`,
          ),
        ],
        repair: prepareNode(host),
        breaks: wrong.length > 0 ? partsOf('kubelet') : [],
      },
    ]
  },
})
