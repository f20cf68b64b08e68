about: A worker has been given another host name.
plant:
  - w1: 'keep /var/lib/kubelet/kubeadm-flags.env; hostname web-1; rk'
shows:
  w1: '[ $(hostname) = web-1 ] && ! grep -q hostname-override /var/lib/kubelet/kubeadm-flags.env'
cause: { check: host-renamed, host: w1, says: 'named web-1' }
repair: fix-kubelet
undo:
  - w1: 'hostname w1; put_back /var/lib/kubelet/kubeadm-flags.env; rk'
