import { ONE_FILE } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: { path: '/etc/a.conf', block: 'x\ny', insertbefore: '^key' },
    files: ONE_FILE,
    changes: ['write /etc/a.conf'],
  },
]
