import { fixes, stopsRuntime } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'it explains kubelet, and the Node': [
    (nodes) => stopsRuntime(nodes, 'cri-settings'),
    fixes('cri-settings', 'fix-runtime'),
  ],
}
