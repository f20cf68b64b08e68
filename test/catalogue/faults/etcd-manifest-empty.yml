about: A full disk has left etcd's manifest empty.
plant:
  - cp1: |-
      keep $M/etcd.yaml
      : >$M/etcd.yaml
shows:
  cp1: |-
    ! runs etcd
cause: { check: missing-manifest, host: cp1, says: 'etcd.yaml is empty' }
repair: fix-manifest
undo:
  - cp1: put_back $M/etcd.yaml
