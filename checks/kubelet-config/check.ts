import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_KUBELET } from '../shared/node-config/drafts.ts'
import { STOPS_KUBELET } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'kubelet-config',
  finds:
    'a configuration file of kubelet that is missing, empty or cut short, does not parse, or has a value of the wrong type',
  ...OF_KUBELET,
  after: ['kubelet-unit'],
  explains: [
    {
      sample: 'failed to load Kubelet config file /var/lib/kubelet/config.yaml',
      pattern: /failed to load Kubelet config file/i,
      cause: 'the file is missing or damaged',
    },
  ],
  repairs: sharedRepairs('fix-kubelet'),
  evaluate: faultsOf('kubelet', 'kubelet-config', { breaks: STOPS_KUBELET }),
})
