import { defineSpec } from '#protocol/spec.ts'

export const restartKubeletOnRollback = defineSpec({
  name: 'restart_kubelet_on_rollback',
  about:
    'Does nothing now, and has a rollback of the run restart kubelet once everything is back. A kubelet that has seen ' +
    "a restored etcd's revision would otherwise wait for ever for the old one to reach it.",
  args: {},
})
