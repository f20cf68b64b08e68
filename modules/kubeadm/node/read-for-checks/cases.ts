export default [
  {
    args: {
      reads: [{ file: '/etc/app.conf' }, { file: '/etc/app.key' }, { sysctl: 'fs.file-max' }, { unit: 'chronyd' }],
      share: true,
    },
    files: { '/etc/app.conf': 'password = canary\n', '/etc/app.key': 'canary', '/proc/sys/fs/file-max': '9000\n' },
    changes: [],
    result: {
      answers: [
        { value: { content: 'password = canary\n' }, shared: { content: 'password = (hidden)\n' } },
        { value: { content: 'canary' }, shared: undefined },
        { value: 9000 },
        { notLive: true },
      ],
    },
  },
]
