import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_KUBELET } from '../shared/node-config/drafts.ts'
import { STOPS_KUBELET } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'kubelet-state',
  finds:
    'a state file of kubelet, such as cpu_manager_state, that is damaged or was written for another policy or machine',
  ...OF_KUBELET,
  after: ['kubelet-config'],
  explains: [
    {
      sample: 'could not restore state from checkpoint: checkpoint is corrupted',
      pattern:
        /could not restore state from checkpoint|please drain (?:this )?node and (?:delete|remove)|failed to get checkpoint/i,
      cause: 'the state file is damaged or outdated',
    },
  ],
  repairs: sharedRepairs('fix-kubelet'),
  evaluate: faultsOf('kubelet', 'kubelet-state', { breaks: STOPS_KUBELET }),
})
