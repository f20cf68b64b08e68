import { defineSpec } from '#protocol/spec.ts'
import { nodeName } from '../../arguments.ts'

export const addonPods = defineSpec({
  name: 'addon_pods',
  about: "Lists a node's pods of kube-proxy, the CNI and the cluster's DNS, for recreate_pods.",
  args: { node: nodeName },
  returns: { network: 'The UIDs of those of kube-proxy and the CNI.', dns: 'The UIDs of those of the DNS.' },
  cluster: true,
})
