import { crash, testKnownLines } from '../../test/support/sample-crashes.ts'
import { takeDown } from '../../test/support/sample-facts.ts'
import { ETCD_LINES } from '../shared/known-lines/etcd.ts'

function fail(node, line, more) {
  takeDown(node)
  crash(node, 'static-pod', 'etcd', line, more)
  crash(node, 'static-pod', 'kube-apiserver', 'Error creating leases: context deadline exceeded')
}

export const cases = {
  "a panic explains the member's silence, and the API server's": [
    ({ cp2 }) => fail(cp2, 'panic: nil map'),
    'error etcd-crash cp2',
  ],
  'a member that was killed has not crashed': [
    ({ cp2 }) => fail(cp2, 'received signal; shutting down', { wasStopped: true }),
    'error etcd-members cp2',
  ],
  'nor has one that lacks its peers': [
    ({ cp2 }) => fail(cp2, 'discovery failed: cannot fetch cluster info from peer urls'),
    'error etcd-members cp2',
  ],
  'a member that answers again has got over it': [
    ({ cp2 }) => crash(cp2, 'static-pod', 'etcd', 'panic: nil map', { runsAgain: true }),
  ],
}

testKnownLines('etcd-crash', ETCD_LINES, ({ cp2 }, line) => fail(cp2, line))
