export default [
  {
    args: {},
    files: { '/etc/fstab': '/dev/sda1 / ext4 defaults 0 1\n/swap.img none swap sw 0 0\n' },
    changes: ['write /etc/fstab'],
    refuses: {
      files: {
        '/proc/swaps': 'Filename Type Size Used Priority\n/swap.img file 4194300 2097152 -2\n',
        '/proc/meminfo': 'MemAvailable:    1048576 kB\n',
      },
      message: /Swap holds 2 GiB, and with 1 GiB/,
    },
  },
]
