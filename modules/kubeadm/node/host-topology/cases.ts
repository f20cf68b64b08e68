import { kubespray } from '../../../../test/support/sample-layouts.ts'

export default [
  {
    args: {},
    files: () => kubespray().cp2,
    changes: [],
    result: {
      topology: {
        name: 'cp2',
        roles: ['control-plane', 'etcd'],
        etcd: { runs: 'unit', name: 'etcd2' },
        routes: [{ endpoint: 'localhost:6443', way: 'loopback' }],
        installers: [{ name: 'kubespray' }],
      },
    },
  },
]
