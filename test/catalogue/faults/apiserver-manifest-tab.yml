about: An editor has put a tab into the API server's manifest.
plant:
  - cp1: |-
      keep $M/kube-apiserver.yaml
      sed -i 's/^    - --allow-privileged/\t- --allow-privileged/' $M/kube-apiserver.yaml; rk
shows:
  cp1: |-
    ! runs kube-apiserver
cause: { check: broken-manifest, host: cp1, says: 'kube-apiserver.yaml, line \d+, column \d+' }
repair: fix-manifest
undo:
  - cp1: put_back $M/kube-apiserver.yaml
