const config = {
  '/etc/selinux/config': '# SELINUX= takes one of three values\nSELINUX=enforcing\nSELINUXTYPE=targeted',
}

export default [
  {
    args: { state: 'disabled' },
    files: config,
    changes: ['write /etc/selinux/config'],
    result: { policy: 'targeted', reboot_required: false },
  },
  {
    args: { state: 'permissive', policy: 'mls' },
    files: { ...config, '/etc/selinux/mls/policy/': '' },
    changes: ['write /etc/selinux/config'],
    result: { reboot_required: true },
    warnings: ['SELinux will be permissive only after a reboot'],
  },
  {
    args: { state: 'disabled' },
    files: { ...config, '/sys/fs/selinux/enforce': '1' },
    changes: ['write /etc/selinux/config'],
    result: { reboot_required: true },
    unverified: [/^skipped "run setenforce 0"/],
  },
]
