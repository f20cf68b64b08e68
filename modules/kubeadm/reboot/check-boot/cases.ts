import { NEW_KERNEL_INSTALLED } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: { kernel: '6.1.0-10-amd64' },
    files: NEW_KERNEL_INSTALLED,
    changes: [],
    unverified: ['which kernel the boot loader starts', 'the modules of 6.1.0-10-amd64'],
    refuses: {
      files: { ...NEW_KERNEL_INSTALLED, '/lib/modules/6.1.0-9-amd64/': '' },
      message: /6\.1\.0-10-amd64 is missing/,
    },
  },
]
