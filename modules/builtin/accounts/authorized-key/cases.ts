import { ACCOUNTS as files } from '../../../../test/support/sample-accounts.ts'

export default [
  {
    args: { user: 'alice', key: '\ufeffssh-ed25519 AAAAC3Nza alice@laptop\r\n' },
    files,
    changes: ['create folder /home/alice/.ssh', 'write /home/alice/.ssh/authorized_keys'],
    result: { keyfile: '/home/alice/.ssh/authorized_keys' },
  },
]
