about: etcd has reached its quota, and refuses every write.
source: https://github.com/kubernetes/kubernetes/issues/94029
plant:
  - cp1: |
      flag etcd --quota-backend-bytes=33554432
      replace_etcd
      while write_megabyte; do :; done
shows:
  cp1: etcdctl alarm list | grep -q NOSPACE
cause: { check: etcd-members, host: cp1, says: NOSPACE }
repair: compact-etcd
undo:
  - cp1: |
      etcdctl alarm disarm; etcdctl del /junk
      sed -i /--quota-backend-bytes/d $M/etcd.yaml
      replace_etcd
