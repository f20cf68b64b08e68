import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_RUNTIME } from '../shared/node-config/drafts.ts'
import { NO_CRI } from '../shared/node-config/errors.ts'
import { STOPS_RUNTIME } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'cri-disabled',
  finds: "a containerd whose CRI is switched off, as in the file that comes with Docker's package",
  ...OF_RUNTIME,
  after: ['runtime-config'],
  explains: [{ ...NO_CRI, rank: 1, cause: 'disabled_plugins lists the CRI' }],
  repairs: sharedRepairs('fix-runtime'),
  evaluate: faultsOf('runtime', 'cri-disabled', { breaks: STOPS_RUNTIME }),
})
