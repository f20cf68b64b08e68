import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_KUBELET } from '../shared/node-config/drafts.ts'
import { STOPS_KUBELET } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'kubelet-feature-gate',
  finds: 'a feature gate that the installed kubelet lacks or has locked, in a flag or in its configuration',
  ...OF_KUBELET,
  after: ['kubelet-unit'],
  explains: [
    {
      sample: 'failed to set feature gates from initial flags-based config: unrecognized feature gate: CSIMigration',
      pattern: /failed to set feature gates from|failed to merge global and in-flight/i,
      cause: 'the installed kubelet has no such gate, or has locked it',
    },
  ],
  repairs: sharedRepairs('fix-kubelet'),
  evaluate: faultsOf('kubelet', 'kubelet-feature-gate', { breaks: STOPS_KUBELET }),
})
