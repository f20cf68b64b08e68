import { defineSpec } from '#protocol/spec.ts'
import { version } from '../../releases/arguments.ts'

export const upgradeKubelet = defineSpec({
  name: 'upgrade_kubelet',
  about:
    'Restarts kubelet, and waits until its process is of that version. It first removes the flags that an older kubeadm ' +
    'gave kubelet, and that this one would reject.',
  args: { version },
})
