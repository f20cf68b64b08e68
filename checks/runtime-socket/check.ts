import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_KUBELET } from '../shared/node-config/drafts.ts'
import { NO_CRI } from '../shared/node-config/errors.ts'
import { STOPS_RUNTIME } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'runtime-socket',
  finds: 'a kubelet that is given a socket at which no runtime of the host listens',
  ...OF_KUBELET,
  after: ['kubelet-config'],
  explains: [{ ...NO_CRI, rank: 3, cause: 'kubelet is given the wrong socket' }],
  repairs: sharedRepairs('fix-kubelet'),
  evaluate: faultsOf('kubelet', 'runtime-socket', { breaks: STOPS_RUNTIME }),
})
