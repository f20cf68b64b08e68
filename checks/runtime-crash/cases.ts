import { crash, testKnownLines } from '../../test/support/sample-crashes.ts'
import { RUNTIME_LINES } from '../shared/known-lines/runtime.ts'

function fail(node, line) {
  node.system.runtime.health = 'connect ENOENT'
  crash(node, 'runtime', 'containerd', line)
}

export const cases = {
  'a crash explains that the runtime is down': [({ w1 }) => fail(w1, 'panic: nil map'), 'error runtime-crash w1'],
  'it runs without its CRI': [
    ({ w1 }) => {
      w1.system.runtime.health = 'unknown service runtime.v1.RuntimeService'
      w1.criErrors = ['msg="failed to load plugin io.containerd.grpc.v1.cri" error="no such snapshotter"']
    },
    'error runtime-crash w1',
  ],
}

testKnownLines('runtime-crash', RUNTIME_LINES, ({ w1 }, line) => fail(w1, line))
