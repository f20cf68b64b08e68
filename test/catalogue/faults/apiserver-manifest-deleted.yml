about: The manifest of the only API server is deleted.
plant:
  - cp1: |-
      keep $M/kube-apiserver.yaml
      rm $M/kube-apiserver.yaml
shows:
  cp1: |-
    ! runs kube-apiserver
cause: { check: missing-manifest, host: cp1, says: 'kube-apiserver.yaml is missing' }
repair: fix-manifest
undo:
  - cp1: put_back $M/kube-apiserver.yaml
