import { defineSpec } from '#protocol/spec.ts'

export const prepareSysctls = defineSpec({
  name: 'prepare_sysctls',
  about:
    'Sets the sysctls that a node needs, in the kernel and in the file that has the last word at boot. It also raises ' +
    'the limits on inotify, conntrack, process ids and file handles that the host is near.',
  args: {},
  returns: { frees_kubelet: 'Whether it has changed a value that keeps kubelet from starting.' },
})
