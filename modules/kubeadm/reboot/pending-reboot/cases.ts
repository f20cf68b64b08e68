import { NEW_KERNEL_INSTALLED } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: {},
    files: NEW_KERNEL_INSTALLED,
    changes: [],
    result: { needed: true, kernel: '6.1.0-10-amd64' },
  },
]
