const files = {
  '/etc/fstab': '# ours\r\n/dev/sda1 / ext4 defaults 0 1\r\n/swap.img none swap sw 0 0\r\n/dev/sda2 none swap sw',
}

export default [
  {
    args: { path: '/mnt/my data', src: '/dev/sdb', fstype: 'xfs', boot: false, state: 'mounted' },
    files,
    changes: ['write /etc/fstab'],
    result: { name: '/mnt/my data', opts: 'defaults,noauto', boot: 'no' },
  },
  {
    args: { name: 'none', fstype: 'swap', state: 'absent' },
    files,
    changes: ['write /etc/fstab'],
    warnings: [/still lists none/],
  },
  { args: { name: 'swap', fstype: 'swap', state: 'absent' }, files, changes: [], result: { name: 'swap' } },
  {
    args: { name: 'none', src: '/swap.img', fstype: 'swap', opts: 'sw', opts_no_log: true, state: 'present' },
    files,
    changes: [],
    result: { opts: 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER' },
  },
]
