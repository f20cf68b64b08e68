import { inRuntime } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'it must be installed': [
    ({ w1 }) => inRuntime(w1, 'runtime-program', { isCurable: false }),
    'error runtime-program w1',
  ],
}
