import { withEtcdHeld } from '#test/support/sample-hosts.ts'

export default [
  {
    args: { initial_cluster: 'cp1=https://192.0.2.11:2380,cp2=https://192.0.2.12:2380' },
    files: withEtcdHeld,
    changes: ['write /etc/kubernetes/manifests/.stopped.etcd.yaml', 'start etcd'],
  },
  { live: 'Forcing a cluster needs a real member; test/cluster/recover-etcd-ha.test.ts covers it.' },
]
