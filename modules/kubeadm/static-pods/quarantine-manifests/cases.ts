import { withStrayManifest } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: {},
    files: withStrayManifest,
    changes: ['remove /etc/kubernetes/manifests/etcd.yaml.bak'],
  },
]
