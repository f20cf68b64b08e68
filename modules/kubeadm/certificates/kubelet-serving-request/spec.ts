import { defaulted, defineSpec, flag, required } from '#protocol/spec.ts'
import { madeBy } from '../../arguments.ts'

export type ServingNode = { name: string; wanted: string[]; held?: string[]; serving_bootstrap?: boolean }

export const kubeletServingRequest = defineSpec({
  name: 'kubelet_serving_request',
  about:
    'Waits for a moved kubelet to request a serving certificate. With `approve`, it approves the request and waits ' +
    'until the certificate is served. It does nothing unless serverTLSBootstrap is on.',
  cluster: true,
  args: {
    node: required(madeBy<ServingNode>('node_addresses', 'wanted'), "The node's result of node_addresses."),
    approve: defaulted(flag, false, 'Approve it, if it comes from that node and names only its own addresses.'),
  },
})
