import { defineSpec } from '#protocol/spec.ts'

export const nodeInfo = defineSpec({
  name: 'node_info',
  about: 'Finds out from its files what the host is in its cluster, and sets the fact `kubeadm_node`.',
  args: {},
  returns: {
    'kubeadm_node.name': 'The name that the node is registered under.',
    'kubeadm_node.joined': 'Whether kubelet has a kubeconfig.',
    'kubeadm_node.control_plane': 'Whether it has an API server manifest.',
    'kubeadm_node.local_etcd': 'Whether it has an etcd manifest.',
    'kubeadm_node.roles': 'Any of control-plane, etcd, worker and balancer. etcd may be a static pod or a unit.',
    'kubeadm_node.serves_others':
      'Whether it is a control plane or an etcd host, or has a VIP or a balancer that other hosts can use.',
    'kubeadm_node.advertise_address': "The API server's address, on a control plane.",
    'kubeadm_node.static_pods': 'The names of its static pods.',
    'kubeadm_node.kubelet_dir': "kubelet's root folder.",
    'kubeadm_node.cri_socket': "The path of the container runtime's socket.",
  },
})
