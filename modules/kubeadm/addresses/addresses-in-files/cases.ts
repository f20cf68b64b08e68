import { movedControlPlane, SWAP, writes } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: { mapping: SWAP },
    files: movedControlPlane,
    changes: [
      'write /etc/hosts',
      ...writes('/etc/kubernetes', 'admin.conf controller-manager.conf kubelet.conf scheduler.conf'),
      'write /var/lib/kubelet/kubeadm-flags.env',
      ...writes('/etc/kubernetes/manifests', 'etcd.yaml kube-apiserver.yaml'),
    ],
  },
]
