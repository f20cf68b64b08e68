about: A hardening file is read after the cluster's own, and a reload of the sysctls has switched forwarding off.
source: https://github.com/kairen/kubeadm-ansible/issues/13
plant:
  - w1: printf '# CIS 3.2.1\nnet.ipv4.ip_forward = 0\n' >/etc/sysctl.d/zz-harden.conf; sysctl -qp /etc/sysctl.d/zz-harden.conf
shows:
  w1: grep -qx 0 /proc/sys/net/ipv4/ip_forward || grep -qs 'ip_forward = 0' /etc/sysctl.d/zz-harden.conf
cause: { check: sysctl-at-boot, host: w1, says: 'zz-harden.conf:2' }
repair: prepare-node
undo:
  - w1: rm -f /etc/sysctl.d/zz-harden.conf; sysctl -qw net.ipv4.ip_forward=1
