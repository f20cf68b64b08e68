import { sampleCluster } from '../../support/sample-cluster.ts'
import { kubespray } from '../../support/sample-layouts.ts'

const files = () => sampleCluster().cp1
const MANIFEST = '/etc/kubernetes/manifests/etcd.yaml'
const withStray = (node = files()) => ({ ...node, [`${MANIFEST}.bak`]: node[MANIFEST] })
const live = (what) => `it needs ${what}; test/agent/cluster/clients.ts and test/cluster/ cover it`

export default [
  {
    module: 'host_topology',
    args: {},
    files: () => kubespray().cp2,
    changes: [],
    result: {
      topology: {
        name: 'cp2',
        roles: ['control-plane', 'etcd'],
        etcd: { runs: 'unit', name: 'etcd2' },
        routes: [{ endpoint: 'localhost:6443', way: 'loopback' }],
        installers: [{ name: 'kubespray' }],
      },
    },
  },
  {
    module: 'node_info',
    args: {},
    files,
    changes: [],
    result: {
      ansible_facts: {
        kubeadm_node: {
          name: 'cp1',
          control_plane: true,
          advertise_address: '192.0.2.11',
          static_pods: ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler'],
        },
      },
    },
  },
  {
    module: 'check_manifests',
    args: {},
    files,
    changes: [],
    refuses: { files: withStray, message: /etcd\.yaml\.bak defines the same pod/ },
  },
  { module: 'static_pods', live: live('a container runtime') },
  { module: 'verify_logs', live: live('an API server') },
  { module: 'etcd_copy', live: live('etcd') },
  { module: 'etcd_quorum', live: live('etcd') },
  { module: 'kubelet_state', live: 'it needs systemd; test/agent/cluster/waits.ts covers it' },
  { module: 'keep_cordon', live: 'it needs an API server; test/controller/run/halt.ts covers it' },
  { module: 'judge_quorum', live: 'it needs etcd; test/agent/cluster/quorum.ts covers it' },
]
