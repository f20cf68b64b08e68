about: The scheduler's manifest is deleted.
plant:
  - cp1: |-
      keep $M/kube-scheduler.yaml
      rm $M/kube-scheduler.yaml
shows:
  cp1: |-
    ! runs kube-scheduler
cause: { check: missing-manifest, host: cp1, says: 'kube-scheduler has no manifest' }
repair: fix-manifest
undo:
  - cp1: put_back $M/kube-scheduler.yaml
