about: /etc/default/kubelet has a misspelt flag, and kubelet has not been restarted yet.
plant:
  - w2: 'echo ''KUBELET_EXTRA_ARGS="--max-pod=200 --v=2"'' >/etc/default/kubelet'
shows:
  w2: 'grep -qs max-pod= /etc/default/kubelet'
cause: { check: kubelet-flag, host: w2, says: '/etc/default/kubelet, line 1' }
repair: fix-kubelet
undo:
  - w2: 'rm -f /etc/default/kubelet; rk'
