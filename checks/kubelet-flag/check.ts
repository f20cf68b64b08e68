import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_KUBELET } from '../shared/node-config/drafts.ts'
import { STOPS_KUBELET } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'kubelet-flag',
  finds: 'a flag that the installed kubelet lacks or cannot read, and a label that it may not set',
  ...OF_KUBELET,
  after: ['kubelet-unit'],
  explains: [
    {
      sample: 'failed to parse kubelet flag: unknown flag: --network-plugin',
      pattern: /failed to (?:parse|validate) kubelet flag/i,
      cause: 'the installed version rejects that flag',
    },
  ],
  repairs: sharedRepairs('fix-kubelet'),
  evaluate: faultsOf('kubelet', 'kubelet-flag', { breaks: STOPS_KUBELET }),
})
