import { fixes, stopsRuntime } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'it explains kubelet, and the Node': [
    (nodes) => stopsRuntime(nodes, 'cri-disabled'),
    fixes('cri-disabled', 'fix-runtime'),
  ],
}
