about: kubeadm-flags.env is gone, and kubelet has not been restarted yet.
plant:
  - w2: 'keep /var/lib/kubelet/kubeadm-flags.env; rm /var/lib/kubelet/kubeadm-flags.env'
shows:
  w2: '[ ! -e /var/lib/kubelet/kubeadm-flags.env ]'
cause: { check: kubeadm-flags, host: w2, says: 'is missing' }
repair: fix-kubelet
undo:
  - w2: 'put_back /var/lib/kubelet/kubeadm-flags.env; rk'
