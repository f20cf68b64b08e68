export default [
  {
    args: { name: 'nf_conntrack', params: 'hashsize=4096', persistent: 'present' },
    files: { '/etc/modprobe.d/old.conf': 'options nf-conntrack hashsize=1\n' },
    changes: [
      'create folder /etc/modules-load.d',
      'write /etc/modules-load.d/nf_conntrack.conf',
      'write /etc/modprobe.d/old.conf',
      'write /etc/modprobe.d/nf_conntrack.conf',
    ],
  },
  {
    args: { name: 'overlay', state: 'absent', persistent: 'absent' },
    files: { '/etc/modules-load.d/k8s.conf': 'overlay\nbr_netfilter\n' },
    changes: ['write /etc/modules-load.d/k8s.conf'],
  },
]
