import { GIB, kernelSaid } from '../../test/support/sample-machine.ts'

const memory = (free) => ({
  total: 8 * GIB,
  free,
  threshold: { amount: GIB, setting: 'memory.available<1Gi' },
  users: [],
})
const KILL = 'Out of memory: Killed process 7 (java) total-vm:208060kB'

export const cases = {
  enough: [({ w1 }) => (w1.memory = memory(2 * GIB))],
  'too little explains the kills': [
    ({ w1 }) => ((w1.memory = memory(GIB / 2)), kernelSaid(w1, [90, KILL], [30, KILL])),
    'error low-memory w1',
  ],
}
