about: The scheduler's kubeconfig is empty, and it has restarted since.
plant:
  - cp1: |-
      keep /etc/kubernetes/scheduler.conf; : >/etc/kubernetes/scheduler.conf; bounce kube-scheduler
shows:
  cp1: |-
    [ ! -s /etc/kubernetes/scheduler.conf ]
cause: { check: pki-missing, host: cp1, says: 'scheduler.conf is empty' }
repair: fix-pki
undo:
  - cp1: |-
      [ -s /etc/kubernetes/scheduler.conf ] || put_back /etc/kubernetes/scheduler.conf
