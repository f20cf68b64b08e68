import { ONE_FILE } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: { path: '/etc/a.conf', section: 'more', option: 'x', value: 1 },
    files: ONE_FILE,
    changes: ['write /etc/a.conf'],
  },
]
