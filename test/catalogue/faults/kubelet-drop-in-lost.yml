about: kubeadm's package was removed, and its drop-in for kubelet with it.
plant:
  - w1: 'keep /etc/systemd/system/kubelet.service.d/10-kubeadm.conf; rm /etc/systemd/system/kubelet.service.d/10-kubeadm.conf; systemctl daemon-reload'
shows:
  w1: '[ ! -e /etc/systemd/system/kubelet.service.d/10-kubeadm.conf ]'
cause: { check: kubelet-unit, host: w1, says: 'drop-in' }
repair: fix-kubelet
undo:
  - w1: 'put_back /etc/systemd/system/kubelet.service.d/10-kubeadm.conf; systemctl daemon-reload; rk'
