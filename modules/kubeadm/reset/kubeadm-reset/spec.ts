import { defineSpec, defineStep } from '#protocol/spec.ts'

export const kubeadmReset = defineSpec({
  name: 'kubeadm_reset',
  about:
    "Stops kubelet and the pods, unmounts their volumes, verifies that no mount remains below kubelet's folder, and " +
    'only then runs `kubeadm reset`. A busy mount stops it.',
  args: {},
})

export const stopNode = defineStep('stop_node')

export const unmountVolumes = defineStep('unmount_volumes')

export const wipeNode = defineStep('wipe_node')
