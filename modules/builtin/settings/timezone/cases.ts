export default [
  {
    args: { name: 'Asia/Tokyo', hwclock: 'UTC' },
    files: { '/usr/share/zoneinfo/Asia/Tokyo': 'TZif2', '/etc/localtime': 'TZif2', '/etc/timezone': 'Etc/UTC\n' },
    changes: ['link /etc/localtime to ../usr/share/zoneinfo/Asia/Tokyo', 'write /etc/timezone'],
    result: { diff: { before: { name: 'n/a', hwclock: 'UTC' } } },
  },
]
