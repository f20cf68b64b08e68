export default [
  {
    args: { name: 'net.ipv4.ip_forward', value: 1 },
    files: { '/etc/sysctl.conf': '# ours\n' },
    changes: ['write /etc/sysctl.conf'],
  },
  {
    args: { name: 'vm.swappiness', state: 'absent' },
    files: { '/etc/sysctl.conf': 'vm.swappiness = 10\nkernel.panic = 5\n' },
    changes: ['write /etc/sysctl.conf'],
  },
]
