about: admin.conf is deleted.
plant:
  - cp1: keep $KUBECONFIG; rm $KUBECONFIG
shows:
  cp1: |-
    [ ! -e $KUBECONFIG ]
cause: { check: pki-missing, host: cp1, says: 'admin.conf is missing' }
repair: fix-pki
undo:
  - cp1: put_back $KUBECONFIG
