about: Packages that were not held have taken kubeadm three minor versions ahead. A script stands in for that kubeadm.
source: https://github.com/kubernetes-sigs/kubespray/issues/12880
plant:
  - cp1: printf '#!/bin/sh\necho v1.37.0\n' >/usr/local/bin/kubeadm; chmod +x /usr/local/bin/kubeadm
shows:
  cp1: kubeadm version -o short | grep v1.37
cause: { check: version-skew, host: cp1, says: 'kubeadm is too far ahead' }
undo:
  - cp1: rm -f /usr/local/bin/kubeadm
