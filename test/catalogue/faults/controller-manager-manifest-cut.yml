about: A power cut has left half of the controller-manager's manifest.
plant:
  - cp1: |-
      keep $M/kube-controller-manager.yaml
      truncate -s 900 $M/kube-controller-manager.yaml; rk
shows:
  cp1: |-
    ! runs kube-controller-manager
cause: { check: broken-manifest, host: cp1, says: 'name is missing' }
repair: fix-manifest
undo:
  - cp1: put_back $M/kube-controller-manager.yaml
