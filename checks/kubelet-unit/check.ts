import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_KUBELET } from '../shared/node-config/drafts.ts'
import { STOPS_KUBELET } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'kubelet-unit',
  finds: "a unit of kubelet that has lost kubeadm's drop-in, the file with its flags, or its program",
  ...OF_KUBELET,
  explains: [
    {
      sample: 'Standalone mode, no API client',
      pattern:
        /Standalone mode, no API client|kubelet\.service: Failed to locate executable|running in standalone mode/i,
      cause: "its unit has lost kubeadm's drop-in, or its program",
    },
  ],
  repairs: sharedRepairs('fix-kubelet'),
  evaluate: faultsOf('kubelet', 'kubelet-unit', { breaks: STOPS_KUBELET }),
})
