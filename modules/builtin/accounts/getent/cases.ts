import { ACCOUNTS as files } from '../../../../test/support/sample-accounts.ts'

export default [
  {
    args: { database: 'group', key: 27 },
    files,
    changes: [],
    result: { ansible_facts: { getent_group: { sudo: ['x', '27', 'alice'] } } },
  },
]
