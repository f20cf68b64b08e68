import { fixes, stopsKubelet } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'it explains kubelet, and the Node': [
    (nodes) => stopsKubelet(nodes, 'kubelet-unit'),
    fixes('kubelet-unit', 'fix-kubelet'),
  ],
}
