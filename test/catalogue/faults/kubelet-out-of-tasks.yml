about: A drop-in allows kubelet's unit fewer tasks than Go needs threads.
plant:
  - w1: printf '[Service]\nTasksMax=4\n' >/etc/systemd/system/kubelet.service.d/50-harden.conf; systemctl daemon-reload; rk
  - w1: wait_for 'journalctl -u kubelet --since -10s | grep -q "failed to create new OS thread\|pthread_create failed"'
shows:
  w1: '[ "$(systemctl show -P TasksMax kubelet)" = 4 ]'
cause: { check: pid-limit, host: w1, says: TasksMax is 4 }
repair: prepare-node
undo:
  - w1: cd /etc/systemd/system/kubelet.service.d; rm -f 50-harden.conf zz-nodemend-tasks.conf; systemctl daemon-reload; rk
  - w1: wait_for 'true </dev/tcp/127.0.0.1/10248'
