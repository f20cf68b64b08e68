about: Swap was switched off by hand, and fstab brings it back at the next boot.
source: https://github.com/kubernetes/kubeadm/issues/1026
plant:
  - w1: echo '/swap.img none swap sw 0 0' >>/etc/fstab
shows:
  w1: grep -q '^/swap.img' /etc/fstab
cause: { check: swap-at-boot, host: w1, says: /swap.img in /etc/fstab }
repair: prepare-node
undo:
  - w1: sed -i /swap.img/d /etc/fstab
