import { crashKubelet } from '../../test/support/sample-machine.ts'

const overcommit = (live, isLostAtBoot) => [{ name: 'vm.overcommit_memory', wanted: '1', live, isLostAtBoot }]

export const cases = {
  'set for good': [({ w1 }) => (w1.kernelDefaults = overcommit('1', false))],
  'until the next boot': [
    ({ w1 }) => (w1.kernelDefaults = overcommit('1', true)),
    'warning kernel-defaults w1 run prepare-node --limit w1',
  ],
  'after it': [
    ({ w1 }) => ((w1.kernelDefaults = overcommit('0', true)), crashKubelet(w1)),
    'error kernel-defaults w1 run prepare-node --limit w1',
  ],
}
