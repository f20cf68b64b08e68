about: The scheduler's lease is set shorter than its deadline for renewal, which it rejects with a line that doctor does not know.
plant:
  - cp1: cp $M/kube-scheduler.yaml /root; flag kube-scheduler --leader-elect-lease-duration=5s; rk
shows:
  cp1: grep -q lease-duration $M/kube-scheduler.yaml && logged kube-scheduler leaseDuration && ! pgrep -x kube-scheduler
cause: { check: static-pod-crash, host: cp1, says: 'status 1[^]*leaseDuration[^]*kube-scheduler.yaml changed last' }
undo:
  - cp1: mv /root/kube-scheduler.yaml $M; rk
