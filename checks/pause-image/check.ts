import { defineCheck, PART } from '#controller/doctor/check.ts'
import { faultsOf, OF_RUNTIME } from '../shared/node-config/drafts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'pause-image',
  finds: 'a pause image that the host lacks and cannot pull',
  ...OF_RUNTIME,
  after: ['cri-disabled', 'cri-settings'],
  explains: [
    {
      sample: 'failed to get sandbox image "registry.k8s.io/pause:3.6"',
      pattern: /failed to get sandbox image/i,
      cause: 'the host lacks that image, and cannot reach its registry',
    },
  ],
  repairs: sharedRepairs('fix-runtime'),
  evaluate: faultsOf('runtime', 'pause-image', {
    breaks: [PART.pods],
    symptoms: ['no new pod starts there, not even a static one'],
  }),
})
