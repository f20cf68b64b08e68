import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_KUBELET } from '../shared/node-config/drafts.ts'
import { STOPS_KUBELET } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'kubeadm-flags',
  finds: 'a kubeadm-flags.env that is missing, empty or cut short',
  ...OF_KUBELET,
  after: ['kubelet-unit'],
  explains: [
    {
      sample: 'open /var/lib/kubelet/kubeadm-flags.env: no such file or directory',
      pattern: /kubeadm-flags\.env/,
      cause: 'the file is lost',
    },
  ],
  repairs: sharedRepairs('fix-kubelet'),
  evaluate: faultsOf('kubelet', 'kubeadm-flags', { breaks: STOPS_KUBELET }),
})
