import { folders, ONE_FILE } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: { path: '/etc/a.conf', regexp: '^key', line: 'key = 2' },
    files: ONE_FILE,
    changes: ['write /etc/a.conf'],
  },
  {
    args: { path: '/etc/new/b.conf', line: 'one', create: true, mode: '0600' },
    changes: [...folders('/etc', '/etc/new'), 'write /etc/new/b.conf'],
  },
]
