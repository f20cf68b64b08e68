import { fixes, inRuntime } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'a lost file explains the default image': [
    ({ w1 }) => {
      const [lost] = inRuntime(w1, 'runtime-config').faults
      inRuntime(w1, 'pause-image', { isByDefault: true }).faults.unshift(lost)
    },
    fixes('runtime-config', 'fix-runtime'),
  ],
  'the host has another': [({ w1 }) => inRuntime(w1, 'pause-image'), fixes('pause-image', 'fix-runtime')],
}
