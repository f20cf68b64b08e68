import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_KUBELET } from '../shared/node-config/drafts.ts'
import { STOPS_KUBELET } from '../shared/parts.ts'

export default defineCheck({
  id: 'kubelet-settings',
  finds: 'a value that the installed kubelet refuses, or two that contradict each other',
  ...OF_KUBELET,
  after: ['kubelet-config'],
  explains: [
    {
      sample: 'failed to validate kubelet configuration, error: invalid configuration',
      pattern: /failed to validate kubelet configuration/i,
      cause: 'a value is out of range, or contradicts another',
    },
  ],
  evaluate: faultsOf('kubelet', 'kubelet-settings', { breaks: STOPS_KUBELET }),
})
