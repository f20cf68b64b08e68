import { defineSpec } from '#protocol/spec.ts'
import { nodeName } from '../../arguments.ts'

export const restartAddons = defineSpec({
  name: 'restart_addons',
  about: "Recreates a node's pods of kube-proxy, the CNI and CoreDNS, and waits until as many are ready as before.",
  args: { node: nodeName },
  cluster: true,
})
