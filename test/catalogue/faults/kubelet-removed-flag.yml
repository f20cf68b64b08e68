about: An upgraded kubelet still gets a flag from the days of dockershim.
plant:
  - w1: 'keep /var/lib/kubelet/kubeadm-flags.env; sed -i ''s/ARGS="/&--network-plugin=cni /'' /var/lib/kubelet/kubeadm-flags.env; rk'
shows:
  w1: kubelet_fails
cause: { check: kubelet-flag, host: w1, says: 'no flag --network-plugin' }
repair: fix-kubelet
undo:
  - w1: 'put_back /var/lib/kubelet/kubeadm-flags.env; rk'
