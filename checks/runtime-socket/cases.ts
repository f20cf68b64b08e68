import { fixes, stopsKubelet } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'it explains kubelet, and the Node': [
    (nodes) => stopsKubelet(nodes, 'runtime-socket'),
    fixes('runtime-socket', 'fix-kubelet'),
  ],
}
