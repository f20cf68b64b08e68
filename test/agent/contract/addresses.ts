import { sampleCluster } from '../../support/sample-cluster.ts'

const pair = (node, from, to) => ({ node, from, to, controlPlane: true, peerPort: '2380', lost: true })
const mapping = {
  id: '1',
  pairs: [pair('cp1', '192.0.2.11', '192.0.2.12'), pair('cp2', '192.0.2.12', '192.0.2.11')],
  earlier: [],
  bridge: true,
  takeover: true,
  stage: 'begun',
}
const files = () => sampleCluster({ controlPlanes: { cp1: '192.0.2.11', cp2: '192.0.2.12' }, nodeIp: true }).cp2
const expired = () => sampleCluster({ notBefore: new Date(0), notAfter: new Date(1e12) }).cp1

const live = 'It needs etcd, kubelet or the API; test/cluster/change-node-ip*.test.ts cover it.'
const chained =
  'It is one step of three, and random; test/controller/repairs/certificates.test.ts covers them together.'

export default [
  { module: 'node_addresses', args: { wanted: '192.0.2.11' }, files },
  { module: 'check_address_change', args: { mapping }, files },
  { module: 'save_address_mapping', args: { mapping }, files },
  { module: 'addresses_in_files', args: { mapping }, files },
  { module: 'addresses_in_certificates', args: { mapping, bridging: true }, files },
  { module: 'address_leftovers', args: { mapping }, files },
  { module: 'api_server_sans', args: { sans: 'api.example' }, files },
  { module: 'renew_certificates', args: {}, files: expired },
  { module: 'kubelet_renewal_request', args: {}, files: expired },
  ...['sign_kubelet_renewal', 'kubelet_client_certificate'].map((module) => ({ module, live: chained })),
  ...[
    'node_addresses_in_cluster',
    'restart_moved_node',
    'etcd_bridge',
    'etcd_peer_url',
    'addresses_in_cluster',
    'restart_network_pods',
    'kubelet_serving_request',
    'verify_addresses',
    'address_leftovers_in_cluster',
    'kubeadm_config_sans',
  ].map((module) => ({ module, live })),
]
