import { controlPlane } from '../../../../test/support/sample-hosts.ts'

const node = controlPlane()
const network = (name, subnet) => JSON.stringify({ name, plugins: [{ type: 'bridge', ipam: { subnet } }] })

export default [
  {
    args: { pod_ranges: ['10.244.1.0/24'] },
    files: {
      ...node,
      '/etc/cni/net.d/10-containerd-net.conflist': network('containerd-net', '10.88.0.0/16'),
      '/etc/cni/net.d/20-own.conflist': network('own', '10.244.1.0/24'),
      '/var/lib/cni/networks/containerd-net/10.88.0.2': 'id',
    },
    changes: ['remove /etc/cni/net.d/10-containerd-net.conflist', 'remove /var/lib/cni/networks/containerd-net'],
  },
]
