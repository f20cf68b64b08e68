about: The key with which the API server reaches etcd is overwritten with another.
plant:
  - cp1: keep $P/apiserver-etcd-client.{crt,key}; cp $P/front-proxy-client.key $P/apiserver-etcd-client.key
shows:
  cp1: cmp $P/front-proxy-client.key $P/apiserver-etcd-client.key
cause: { check: pki-mismatch, host: cp1, says: 'apiserver-etcd-client.key is not the key' }
repair: fix-pki
undo:
  - cp1: put_back $P/apiserver-etcd-client.{crt,key}
