import { defineSpec } from '#protocol/spec.ts'
import { preflight } from '../../arguments.ts'

export const prepareModules = defineSpec({
  name: 'prepare_modules',
  about:
    'Loads the kernel modules that the runtime and the CNI need, and has them loaded at boot. A line in /etc/modprobe.d ' +
    'that forbids one becomes a comment.',
  args: { preflight },
})
