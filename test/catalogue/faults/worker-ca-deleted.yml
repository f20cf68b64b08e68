about: A worker has lost ca.crt, without which kubelet does not start.
plant:
  - w2: keep $P/ca.crt; rm $P/ca.crt; rk
shows:
  w2: |-
    [ ! -e $P/ca.crt ]
cause: { check: ca-missing, host: w2, says: 'ca.crt is missing' }
repair: fix-pki
undo:
  - w2: |-
      [ -e $P/ca.crt ] || { put_back $P/ca.crt; rk; }
