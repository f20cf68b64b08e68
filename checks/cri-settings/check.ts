import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_RUNTIME } from '../shared/node-config/drafts.ts'
import { NO_CRI } from '../shared/node-config/errors.ts'
import { STOPS_RUNTIME } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'cri-settings',
  finds:
    'a setting with which containerd runs but its CRI does not, such as `systemd_cgroup` or a runtime without a type',
  ...OF_RUNTIME,
  after: ['runtime-config'],
  explains: [{ ...NO_CRI, rank: 2, cause: 'the CRI rejects one of its settings' }],
  repairs: sharedRepairs('fix-runtime'),
  evaluate: faultsOf('runtime', 'cri-settings', { breaks: STOPS_RUNTIME }),
})
