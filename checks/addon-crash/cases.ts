import { crash, testKnownLines } from '../../test/support/sample-crashes.ts'
import { ADDON_LINES } from '../shared/known-lines/network.ts'

const NO_SERVICE = 'Failed to create SubnetManager: dial tcp 10.96.0.1:443: i/o timeout'

export const cases = {
  "kube-proxy's crash explains the CNI's": [
    ({ w1 }) => (crash(w1, 'cni', 'kube-flannel', NO_SERVICE), crash(w1, 'kube-proxy', 'kube-proxy', 'panic: x')),
    'error addon-crash w1',
  ],
  "the CNI's crash explains a Node that is not Ready": [
    ({ w1, cp1 }) => {
      crash(w1, 'cni', 'kube-flannel', 'Failed to check br_netfilter')
      cp1.cluster.nodes[3].notReady = 'cni plugin not initialized'
    },
    'error addon-crash w1 run prepare-node --limit w1',
  ],
}

testKnownLines('addon-crash', ADDON_LINES, ({ w1 }, line) => crash(w1, 'cni', 'agent', line))
