import { inRuntime } from '../../test/support/sample-config-faults.ts'
import { bridged } from '../../test/support/sample-facts.ts'

export const cases = {
  'a file that shadows the right one names it': [
    ({ w1 }) => (
      inRuntime(w1, 'cni-plugin', { isCurable: false }),
      w1.cni.files.unshift(bridged('00-old.conflist', 'old', '10.88.0.0/16'))
    ),
    'error cni-conflict w1 run fix-cni-conflict --limit w1',
  ],
  'it must be installed': [({ w1 }) => inRuntime(w1, 'cni-plugin', { isCurable: false }), 'error cni-plugin w1'],
}
