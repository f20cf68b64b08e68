import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_KUBELET } from '../shared/node-config/drafts.ts'
import { STOPS_KUBELET } from '../shared/parts.ts'

export default defineCheck({
  id: 'kubelet-missing-file',
  finds: 'a flag of kubelet that names a missing file or folder, such as that of a credential provider',
  ...OF_KUBELET,
  after: ['kubelet-unit'],
  explains: [
    {
      sample: 'Failed to register CRI auth plugins',
      pattern: /Failed to register CRI auth plugins|failed to (?:merge kubelet configs|walk through kubelet dropin)/i,
      cause: 'a flag names a file that is missing',
    },
  ],
  evaluate: faultsOf('kubelet', 'kubelet-missing-file', { breaks: STOPS_KUBELET }),
})
