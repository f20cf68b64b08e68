import { defineSpec } from '#protocol/spec.ts'

export const finishUpgrade = defineSpec({
  name: 'finish_upgrade',
  about: 'Deletes the record of `kubeadm_upgrade`, once the node has been verified.',
  args: {},
})
