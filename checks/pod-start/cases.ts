import { crash, testKnownLines } from '../../test/support/sample-crashes.ts'
import { POD_START_LINES } from '../shared/known-lines/network.ts'

function fail(node, error, more) {
  const pod = { namespace: 'default', name: 'web', uid: '1-2', error, first: node.now - 60_000, ...more }
  node.kubeletLog = { errors: [], failingPods: [pod] }
}

export const cases = {
  'the network fails for a reason that is not known': [
    ({ w1 }) => fail(w1, 'failed to setup network for sandbox: odd'),
    'error pod-start w1',
  ],
  "one pod's wish is only a warning": [({ w1 }) => fail(w1, 'no runtime for "kata"'), 'warning pod-start w1'],
  "a missing image explains a static pod's absence": [
    ({ cp2 }) => {
      cp2.pods[3].running = false
      fail(cp2, 'ImagePullBackOff', { container: 'kube-scheduler', part: 'kube-scheduler-cp2' })
    },
    'error pod-start cp2',
  ],
  "flannel's crash explains its missing file": [
    ({ w1 }) => {
      fail(w1, 'open /run/flannel/subnet.env: no such file or directory')
      crash(w1, 'cni', 'kube-flannel', 'pod cidr not assigned')
    },
    'error addon-crash w1',
  ],
}

testKnownLines('pod-start', POD_START_LINES, ({ w1 }, line) => fail(w1, line))
