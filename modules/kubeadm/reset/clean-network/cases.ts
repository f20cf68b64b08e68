export default [
  {
    args: { cni_files: '10-own.conf' },
    files: {
      '/etc/cni/net.d/10-own.conf': '{}',
      '/etc/cni/net.d/10-flannel.conflist': '{}',
      '/var/lib/cni/networks/cbr0/10.244.1.2': 'id',
    },
    changes: [
      'remove /etc/cni/net.d/10-flannel.conflist',
      'remove /etc/cni/net.d/10-own.conf',
      'remove /var/lib/cni/networks',
    ],
  },
]
