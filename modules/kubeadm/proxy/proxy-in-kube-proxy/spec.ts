import { defineSpec } from '#protocol/spec.ts'
import { proxyArguments } from '../arguments.ts'

export const proxyInKubeProxy = defineSpec({
  name: 'proxy_in_kube_proxy',
  about: 'Removes or updates the proxy variables of the kube-proxy DaemonSet, and waits for its rollout.',
  args: proxyArguments,
  cluster: true,
})
