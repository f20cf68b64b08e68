import { fixes, inRuntime } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'the host has another': [({ w1 }) => inRuntime(w1, 'pause-image'), fixes('pause-image', 'fix-runtime')],
}
