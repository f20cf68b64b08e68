import { proxiedControlPlane } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: {},
    files: proxiedControlPlane,
    changes: [],
    result: { no_proxy: ['10.96.0.0/12', '10.244.0.0/16', '.svc', '.cluster.local', '192.0.2.11'] },
  },
]
