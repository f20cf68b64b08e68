import { ACCOUNTS as files, GID, HASH, UID } from '../../../../test/support/sample-accounts.ts'

export default [
  {
    args: { name: 'etcd', system: true, create_home: false, groups: 'adm', shell: '/bin/false', password: HASH },
    files,
    changes: ['add user etcd'],
    result: { uid: 59999, group: 59999, home: '/home/etcd', shell: '/bin/false' },
  },
  {
    args: { name: 'bob', uid: UID, non_unique: true, group: 'staff', home: '/srv/bob' },
    files,
    changes: ['create folder /srv', 'add user bob'],
    result: { uid: UID, group: GID },
  },
  {
    args: { name: 'alice', groups: 'adm,sudo', password_lock: true, expires: 2e9, home: '/home/a', move_home: true },
    files,
    changes: ['change user alice'],
    result: { home: '/home/a' },
  },
  { args: { name: 'alice', state: 'absent', remove: true }, files, changes: ['remove user alice'] },
  {
    module: 'user_ssh_key',
    live: 'It needs ssh-keygen; test/ansible/cases/accounts-users.yml and test/cluster/accounts.test.ts cover it.',
  },
]
