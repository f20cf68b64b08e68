import { inRuntime } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'it must be installed': [({ w1 }) => inRuntime(w1, 'cni-plugin', { isCurable: false }), 'error cni-plugin w1'],
}
