about: An upgrade broke off before it recorded the new version in kubeadm-config.
plant:
  - cp1: |-
      kubectl -n kube-system get cm kubeadm-config -o yaml | sed -E 's/(kubernetesVersion: )v[0-9.]+/\1v1.20.0/' | kubectl replace -f -
shows:
  cp1: kubectl -n kube-system get cm kubeadm-config -o yaml | grep v1.20.0
cause: { check: unfinished-upgrade, host: cp1, says: 'v1.20.0' }
undo:
  - cp1: kubectl -n kube-system get cm kubeadm-config -o yaml | sed "s/v1.20.0/$(command kubelet --version | cut -d' ' -f2)/" | kubectl replace -f -
