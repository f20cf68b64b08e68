about: The scheduler's kubeconfig was renewed, and the scheduler still runs with the old one.
plant:
  - cp1: pidof kube-scheduler > /root/scheduler.pid; kubeadm certs renew scheduler.conf
shows:
  cp1: pidof kube-scheduler | cmp -s - /root/scheduler.pid
cause: { check: pending-restart, host: cp1, says: scheduler.conf }
repair: restart-control-plane
undo:
  - cp1: '! pidof kube-scheduler | cmp -s - /root/scheduler.pid || bounce kube-scheduler; rm /root/scheduler.pid'
