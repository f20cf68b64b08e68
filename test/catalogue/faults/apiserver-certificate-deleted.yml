about: The API server's certificate and key are deleted, and it has restarted since.
plant:
  - cp1: |-
      keep $P/apiserver.crt $P/apiserver.key; rm $P/apiserver.crt $P/apiserver.key; bounce kube-apiserver
      wait_for "logged kube-apiserver 'apiserver.crt: no such file'"
shows:
  cp1: |-
    [ ! -e $P/apiserver.crt ]
cause: { check: pki-missing, host: cp1, says: 'apiserver.crt is missing' }
repair: fix-pki
undo:
  - cp1: |-
      [ -e $P/apiserver.crt ] || put_back $P/apiserver.crt $P/apiserver.key
