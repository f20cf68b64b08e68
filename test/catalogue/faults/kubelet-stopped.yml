about: Somebody has stopped kubelet, and forgotten it.
plant:
  - w1: systemctl stop kubelet
shows:
  w1: '! systemctl is-active -q kubelet'
cause: { check: node-prereqs, host: w1, says: kubelet is down }
repair: exec
undo:
  - w1: systemctl start kubelet
