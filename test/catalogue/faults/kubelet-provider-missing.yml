about: kubelet's flags name a credential provider that was never installed.
plant:
  - w1: "echo 'KUBELET_EXTRA_ARGS=--image-credential-provider-config=/etc/kubernetes/ecr.yaml --image-credential-provider-bin-dir=/usr/bin' >/etc/default/kubelet; rk"
shows:
  w1: kubelet_fails
cause: { check: kubelet-missing-file, host: w1, says: 'ecr.yaml is missing' }
undo:
  - w1: 'rm -f /etc/default/kubelet; rk'
