about: etcd's election timeout is set below its heartbeat.
plant:
  - cp1: cp $M/etcd.yaml /root; flag etcd --election-timeout=50; rk
shows:
  cp1: grep -q election-timeout $M/etcd.yaml && logged etcd 'election-timeout\[50ms\]' && ! pgrep -x etcd
cause: { check: etcd-crash, host: cp1, says: 'election-timeout[^]*etcd.yaml changed last' }
undo:
  - cp1: mv /root/etcd.yaml $M; rk; wait_for 'kubectl get --raw /readyz'
