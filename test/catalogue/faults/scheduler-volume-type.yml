about: A volume of the scheduler says Directory, and its path is a file.
plant:
  - cp1: |-
      keep $M/kube-scheduler.yaml
      sed -i 's/type: FileOrCreate/type: Directory/' $M/kube-scheduler.yaml
shows:
  cp1: |-
    ! runs kube-scheduler
cause: { check: manifest-volume, host: cp1, says: 'scheduler.conf is a file' }
repair: fix-manifest
undo:
  - cp1: put_back $M/kube-scheduler.yaml
