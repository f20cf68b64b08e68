import { ONE_FILE } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: { url: 'file:///etc/a.conf', dest: '/etc/b.conf', mode: '0600' },
    files: ONE_FILE,
    changes: ['write /etc/b.conf'],
  },
]
