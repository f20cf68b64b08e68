import { controlPlane } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    module: ['sign_cas', 'extend_ca'],
    live: 'It asks several hosts; test/controller/repairs/renew-ca.ts covers it.',
  },
  {
    module: 'read_cas',
    args: {},
    files: controlPlane,
    changes: [],
    result: { files: ['cluster', 'etcd', 'front-proxy'].map((name) => ({ name, hasKey: true })) },
  },
]
