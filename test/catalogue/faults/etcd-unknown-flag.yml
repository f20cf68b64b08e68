about: etcd is given a flag that it does not have.
plant:
  - cp1: |-
      keep $M/etcd.yaml
      flag etcd --max-watchers=100
shows:
  cp1: logged etcd 'not defined' && ! runs etcd
cause: { check: manifest-flag, host: cp1, says: 'etcd rejects the flag --max-watchers' }
repair: fix-manifest
undo:
  - cp1: put_back $M/etcd.yaml
