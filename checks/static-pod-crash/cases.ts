import { crash, testKnownLines } from '../../test/support/sample-crashes.ts'
import { set } from '../../test/support/sample-facts.ts'
import { CONTROL_PLANE_LINES } from '../shared/known-lines/control-plane.ts'

const API = 'kube-apiserver'
function fail(node, name, line) {
  node.pods.find((pod) => pod.name === name).running = false
  if (name === API) set(node, { api: { health: 'refused' }, cluster: undefined })
  crash(node, 'static-pod', name, line)
}

export const cases = {
  'a known line gives the command': [
    ({ cp2 }) => fail(cp2, API, 'Error: unknown flag: --insecure-port'),
    'error static-pod-crash cp2 run fix-manifest --limit cp2',
  ],
  'but none that does not know the pod': [
    ({ cp2 }) => crash(cp2, 'static-pod', 'kube-vip', 'Error: unknown flag: --arp2'),
    'error static-pod-crash cp2',
  ],
  "the API server's crash explains the scheduler's": [
    ({ cp2 }) => (fail(cp2, 'kube-scheduler', 'leaderelection lost'), fail(cp2, API, 'panic: nil map')),
    'error static-pod-crash cp2',
  ],
  'but not one for a reason of its own': [
    ({ cp2 }) => (fail(cp2, 'kube-scheduler', 'bind: address already in use'), fail(cp2, API, 'panic: nil map')),
    'error static-pod-crash cp2',
    'error static-pod-crash cp2',
  ],
  'an API server that runs, and cannot decrypt': [
    ({ cp2 }) => set(cp2, { api: { health: 'informer-sync failed' }, apiErrors: ['no matching prefix found'] }),
    'error static-pod-crash cp2',
  ],
  'one that is ready again has got over it': [
    ({ cp2 }) => crash(cp2, 'static-pod', API, 'panic: nil map', { runsAgain: true }),
  ],
}

testKnownLines('static-pod-crash', CONTROL_PLANE_LINES, ({ cp2 }, line) => fail(cp2, API, line))
