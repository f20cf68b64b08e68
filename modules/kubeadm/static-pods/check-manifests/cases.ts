import { controlPlane, withStrayManifest } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: {},
    files: controlPlane,
    changes: [],
    refuses: { files: withStrayManifest, message: /etcd\.yaml\.bak defines the same pod/ },
  },
]
