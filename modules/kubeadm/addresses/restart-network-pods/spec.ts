import { defineSpec } from '#protocol/spec.ts'
import { mapping, nodes } from '../arguments.ts'

export const restartNetworkPods = defineSpec({
  name: 'restart_network_pods',
  about: 'Recreates the pods of kube-proxy and the CNI that started with old addresses, and waits for the new ones.',
  cluster: true,
  args: { mapping, nodes },
  returns: { heard_from: 'The nodes whose kubelets have reported a new pod as ready.' },
})
