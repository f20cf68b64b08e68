import { defineSpec } from '#protocol/spec.ts'
import { version } from '../../releases/arguments.ts'

export const waitForAddons = defineSpec({
  name: 'wait_for_addons',
  about:
    "Waits until kubeadm's kube-proxy is of that version, and it and CoreDNS have rolled out. The cluster may lack either.",
  args: { version },
  cluster: true,
})
