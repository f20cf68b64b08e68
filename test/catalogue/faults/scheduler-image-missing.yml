about: The scheduler's manifest names an image that the host lacks, and there is no registry.
plant:
  - cp1: |-
      keep $M/kube-scheduler.yaml
      sed -i -E 's/(kube-scheduler:v1\.[0-9]+)\.[0-9]+/\1.99/' $M/kube-scheduler.yaml
      wait_for 'journalctl -u kubelet --since -20s | grep ErrImagePull'
shows:
  cp1: |-
    ! runs kube-scheduler
cause: { check: manifest-image, host: cp1, says: 'ErrImagePull' }
undo:
  - cp1: put_back $M/kube-scheduler.yaml
