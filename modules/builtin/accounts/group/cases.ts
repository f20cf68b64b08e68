import { ACCOUNTS as files } from '../../../../test/support/sample-accounts.ts'

export default [
  { args: { name: 'etcd', system: true }, files, changes: ['add group etcd'], result: { gid: 59999 } },
  { args: { name: 'daemon', gid: 3 }, files, changes: ['change group daemon'], result: { gid: 3 } },
  { args: { name: 'sudo', state: 'absent' }, files, changes: ['remove group sudo'] },
]
