import { expiredControlPlane, writes } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: {},
    files: expiredControlPlane,
    changes: [
      ...writes(
        '/etc/kubernetes/pki',
        `apiserver-etcd-client.crt apiserver-kubelet-client.crt apiserver.crt
         etcd/healthcheck-client.crt etcd/peer.crt etcd/server.crt front-proxy-client.crt`,
      ),
      ...writes('/etc/kubernetes', 'admin.conf controller-manager.conf scheduler.conf super-admin.conf'),
    ],
  },
]
