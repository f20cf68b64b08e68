about: etcd has reached its quota, and refuses every write.
source: https://github.com/kubernetes/kubernetes/issues/94029
plant:
  - cp1: |
      flag etcd --quota-backend-bytes=33554432
      wait_for 'pgrep -ax etcd | grep quota && etcdctl endpoint health && kubectl get --raw /readyz'
      while write_megabyte; do :; done
shows:
  cp1: etcdctl alarm list | grep -q NOSPACE
cause: { check: etcd-members, host: cp1, says: NOSPACE }
repair: compact-etcd
undo:
  - cp1: |
      etcdctl alarm disarm; etcdctl del /junk
      sed -i /--quota-backend-bytes/d $M/etcd.yaml
      wait_for 'pgrep -ax etcd | grep -v quota && kubectl get --raw /readyz'
