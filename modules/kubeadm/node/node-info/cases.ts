import { controlPlane } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: {},
    files: controlPlane,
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
]
