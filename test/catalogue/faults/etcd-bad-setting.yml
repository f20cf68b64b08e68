about: etcd's election timeout is set below its heartbeat.
plant:
  - cp1: |-
      keep $M/etcd.yaml
      flag etcd --election-timeout=50
shows:
  cp1: logged etcd 'election-timeout\[50ms\]' && ! runs etcd
cause: { check: etcd-crash, host: cp1, says: 'election-timeout[^]*etcd.yaml changed last' }
undo:
  - cp1: put_back $M/etcd.yaml; api_back
