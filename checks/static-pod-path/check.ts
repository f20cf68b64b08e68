import { defineCheck, PART } from '#controller/doctor/check.ts'
import { API_REFUSED } from '../shared/errors.ts'
import { faultsOf, OF_KUBELET } from '../shared/node-config/drafts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'static-pod-path',
  finds: 'a staticPodPath that is missing or wrong, so that kubelet ignores the manifests',
  ...OF_KUBELET,
  after: ['kubelet-config'],
  explains: [{ ...API_REFUSED, cause: 'kubelet looks for the manifests in another folder' }],
  repairs: sharedRepairs('fix-kubelet'),
  evaluate: (node, facts) =>
    faultsOf('kubelet', 'static-pod-path', { breaks: [PART.readiness] })(node, facts).map((draft) => ({
      ...draft,
      // The subject lists the pods.
      breaks: [...draft.breaks!, ...draft.subject.split(',')],
    })),
})
