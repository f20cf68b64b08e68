import { fixes, inRuntime } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'it explains the Node': [
    ({ w1, cp1 }) => (inRuntime(w1, 'cni-folders'), (cp1.cluster.nodes[3].notReady = 'cni plugin not initialized')),
    fixes('cni-folders', 'fix-runtime'),
  ],
}
