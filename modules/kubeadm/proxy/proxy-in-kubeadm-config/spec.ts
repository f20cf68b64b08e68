import { defineSpec } from '#protocol/spec.ts'
import { proxyArguments } from '../arguments.ts'

export const proxyInKubeadmConfig = defineSpec({
  name: 'proxy_in_kubeadm_config',
  about:
    "Removes or updates the proxy variables in kubeadm-config's `extraEnvs`, which kubeadm applies at each join and upgrade.",
  args: proxyArguments,
  cluster: true,
})
