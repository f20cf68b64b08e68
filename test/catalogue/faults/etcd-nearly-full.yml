about: A client that keeps rewriting a large object has filled etcd nearly to its quota.
plant:
  - cp1: |
      flag etcd --quota-backend-bytes=50000000
      replace_etcd
      until (($(etcd_size) > 41000000)); do write_megabyte || break; sleep 0.1; done
shows:
  cp1: pgrep -ax etcd | grep -q quota && (($(etcd_size) > 40000000))
cause: { check: etcd-quota, host: cp1, says: nearly full }
repair: compact-etcd
undo:
  - cp1: |
      etcdctl alarm disarm; etcdctl del /junk
      sed -i /--quota-backend-bytes/d $M/etcd.yaml
      replace_etcd
