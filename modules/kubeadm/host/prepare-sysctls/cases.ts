export default [
  {
    args: {},
    files: { '/etc/sysctl.d/zz-harden.conf': 'net.ipv4.ip_forward = 0\n' },
    changes: ['write /etc/sysctl.d/zz-harden.conf', 'write /etc/sysctl.d/90-nodemend.conf'],
  },
]
