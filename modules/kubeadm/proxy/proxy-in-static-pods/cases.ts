import { proxiedControlPlane } from '../../../../test/support/sample-hosts.ts'

// kubeadm gives etcd no proxy.
const inManifests = ['apiserver', 'controller-manager', 'scheduler'].map(
  (name) => `write /etc/kubernetes/manifests/kube-${name}.yaml`,
)

export default [
  { args: {}, files: proxiedControlPlane, changes: inManifests },
  {
    args: { url: 'http://new:1', no_proxy: ['.svc'] },
    files: proxiedControlPlane,
    changes: inManifests,
  },
]
