export default [
  {
    module: ['hold_lock', 'release_lock'],
    live: 'It needs an API server; test/cluster/reboot-for-kernel.test.ts covers it.',
  },
  { module: 'lock_file', live: 'It needs an uptime; test/agent/cluster/lock-files.ts covers it.' },
]
