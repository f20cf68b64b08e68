import { fixes, stopsKubelet } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'the cluster has a copy': [
    (nodes) => stopsKubelet(nodes, 'kubelet-config', { isCurable: false, wants: '/var/lib/kubelet/config.yaml' }),
    fixes('kubelet-config', 'fix-kubelet'),
  ],
  "nobody has a copy of an installer's file": [
    (nodes) =>
      stopsKubelet(nodes, 'kubelet-config', { isCurable: false, wants: '/etc/kubernetes/kubelet-config.yaml' }),
    'error kubelet-config w1',
  ],
}
