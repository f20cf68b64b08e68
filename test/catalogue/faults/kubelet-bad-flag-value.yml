about: A typing error gives one of kubelet's flags a value that it rejects.
plant:
  - w1: echo KUBELET_EXTRA_ARGS=--max-pods=11O >/etc/default/kubelet; rk
shows:
  w1: systemctl show kubelet | grep -q '^NRestarts=[1-9]' && ! ss -ltn | grep -q ':10250 '
cause: { check: kubelet-flag, host: w1, says: '/etc/default/kubelet[^]*invalid argument "11O"' }
undo:
  - w1: rm /etc/default/kubelet; rk
