import { fixes, inKubelet, stopsKubelet } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'it explains kubelet, and the Node': [
    (nodes) => stopsKubelet(nodes, 'kubelet-flag'),
    fixes('kubelet-flag', 'fix-kubelet'),
  ],
  'it explains a pending restart, which would stop kubelet': [
    ({ w1 }) => (
      inKubelet(w1, 'kubelet-flag', { runsOnOldSettings: true }),
      (w1.kubeletChanges = ['runs with another --x'])
    ),
    fixes('kubelet-flag', 'fix-kubelet'),
  ],
}
