import { movedControlPlane, SWAP, writes } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: { mapping: SWAP, bridging: true },
    files: movedControlPlane,
    changes: writes('/etc/kubernetes/pki', 'apiserver.crt etcd/server.crt etcd/peer.crt'),
  },
]
