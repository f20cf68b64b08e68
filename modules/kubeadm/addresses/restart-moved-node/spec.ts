import { defineSpec } from '#protocol/spec.ts'
import { mapping } from '../arguments.ts'

export const restartMovedNode = defineSpec({
  name: 'restart_moved_node',
  about: 'Restarts kubelet, and the control plane pods, etcd and balancers that still run with old addresses.',
  args: { mapping },
})
