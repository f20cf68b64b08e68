import { defineCheck, PART } from '#controller/doctor/check.ts'
import { faultsOf, OF_RUNTIME } from '../shared/node-config/drafts.ts'
import { NO_CNI, NO_PLUGIN } from '../shared/node-config/errors.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'cni-folders',
  finds: "a runtime that looks for the CNI's configuration or plugins in the wrong folder",
  ...OF_RUNTIME,
  after: ['cri-disabled', 'cri-settings'],
  explains: [
    { ...NO_CNI, rank: 2, cause: 'the runtime looks in the wrong folder' },
    { ...NO_PLUGIN, rank: 2, cause: 'the runtime looks in the wrong folder' },
  ],
  repairs: sharedRepairs('fix-runtime'),
  evaluate: faultsOf('runtime', 'cni-folders', {
    breaks: [PART.pods, PART.readiness],
    symptoms: ["only pods on the host's network start there"],
  }),
})
