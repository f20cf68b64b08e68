import { defineSpec } from '#protocol/spec.ts'
import { preflight } from '../../arguments.ts'

export const prepareSwap = defineSpec({
  name: 'prepare_swap',
  about:
    'Switches swap off, now and in fstab, units and zram, unless kubelet is set to bear it. It refuses if the memory ' +
    'cannot take what is swapped out.',
  args: { preflight },
  returns: { frees_kubelet: 'Whether swap was on, which keeps kubelet from starting.' },
})
