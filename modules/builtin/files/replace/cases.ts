import { ONE_FILE } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: { path: '/etc/a.conf', regexp: '= 1$', replace: '= 2' },
    files: ONE_FILE,
    changes: ['write /etc/a.conf'],
  },
]
