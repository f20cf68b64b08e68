const BAN = 'install overlay /bin/false\n'

export default [
  {
    args: {},
    files: { '/etc/modprobe.d/cis.conf': BAN },
    changes: [
      'create folder /etc/modules-load.d',
      'write /etc/modprobe.d/cis.conf',
      'write /etc/modules-load.d/nodemend.conf',
    ],
    refuses: { files: { '/usr/lib/modprobe.d/cis.conf': BAN }, message: /forbids the module overlay/ },
  },
]
