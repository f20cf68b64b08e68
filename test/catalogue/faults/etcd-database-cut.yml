about: A power cut has damaged the database of the only etcd member, and there is no backup.
source: https://github.com/kubernetes/kubernetes/issues/88574
plant:
  - cp1: |
      systemctl stop kubelet; bounce etcd; bounce kube-apiserver; wait_for '! pidof etcd'
      cp -a /var/lib/etcd/member /root/member; truncate -s 64K /var/lib/etcd/member/snap/db; rk
shows:
  cp1: test -e /root/member && ! pidof etcd && logged etcd 'panic|fatal|SIGBUS'
cause: { check: etcd-data, host: cp1, says: database }
undo:
  - cp1: |
      systemctl stop kubelet; bounce etcd; bounce kube-apiserver
      rm -r /var/lib/etcd/member; mv /root/member /var/lib/etcd; rk
      api_back
