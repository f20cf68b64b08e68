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

const writes = (folder, names) => names.split(/\s+/).map((name) => `write ${folder}/${name}`)
function withoutCaKey() {
  const { '/etc/kubernetes/pki/ca.key': _, ...rest } = files()
  return rest
}

const live = 'It needs etcd, kubelet or the API; test/cluster/change-node-ip*.test.ts cover it.'
const chained =
  'It is one step of three, and random; test/controller/repairs/certificates.test.ts covers them together.'

export default [
  {
    module: 'node_addresses',
    args: { wanted: '192.0.2.11' },
    files,
    changes: [],
    result: { node: { name: 'cp2', control_plane: true, wanted: ['192.0.2.11'], recorded: ['192.0.2.12'] } },
  },
  {
    module: 'check_address_change',
    args: { mapping },
    files,
    changes: [],
    refuses: { files: withoutCaKey, message: /ca\.key/ },
  },
  // It writes only nodemend's own notes, which are not reported as changes.
  { module: 'save_address_mapping', args: { mapping }, files, changes: [], result: { mapping } },
  {
    module: 'addresses_in_files',
    args: { mapping },
    files,
    changes: [
      'write /etc/hosts',
      ...writes('/etc/kubernetes', 'admin.conf controller-manager.conf kubelet.conf scheduler.conf'),
      'write /var/lib/kubelet/kubeadm-flags.env',
      ...writes('/etc/kubernetes/manifests', 'etcd.yaml kube-apiserver.yaml'),
    ],
  },
  {
    module: 'addresses_in_certificates',
    args: { mapping, bridging: true },
    files,
    changes: writes('/etc/kubernetes/pki', 'apiserver.crt etcd/server.crt etcd/peer.crt'),
  },
  {
    module: 'address_leftovers',
    // After a swap no address is gone, so here one node moves away.
    args: { mapping: { ...mapping, pairs: [pair('cp1', '192.0.2.11', '192.0.2.31')] } },
    files: {
      '/etc/cni/net.d/10-own.conf': '{"api":"192.0.2.11"}',
      '/etc/cni/net.d/20-other.conf': '{"api":"192.0.2.110"}',
    },
    changes: [],
    result: { leftovers: [{ place: '/etc/cni/net.d/10-own.conf', addresses: ['192.0.2.11'] }] },
    warnings: ['/etc/cni/net.d/10-own.conf still names 192.0.2.11'],
  },
  {
    module: 'api_server_sans',
    args: { sans: 'api.example' },
    files,
    changes: ['write /etc/kubernetes/pki/apiserver.crt'],
  },
  {
    module: 'renew_certificates',
    args: {},
    files: expired,
    changes: [
      ...writes(
        '/etc/kubernetes/pki',
        `apiserver-etcd-client.crt apiserver-kubelet-client.crt apiserver.crt
         etcd/healthcheck-client.crt etcd/peer.crt etcd/server.crt front-proxy-client.crt`,
      ),
      ...writes('/etc/kubernetes', 'admin.conf controller-manager.conf scheduler.conf super-admin.conf'),
    ],
  },
  {
    module: 'kubelet_renewal_request',
    args: {},
    files: expired,
    changes: [],
    result: { request: { certificate: /^-----BEGIN CERTIFICATE/, public_key: /^-----BEGIN PUBLIC KEY/ } },
  },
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
  { module: 'sign_certificates', live: chained },
  { module: 'recreate_stale_pods', live: 'It needs the API; test/agent/cluster/stale-credentials.ts covers it.' },
]
