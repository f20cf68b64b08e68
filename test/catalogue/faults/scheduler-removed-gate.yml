about: The scheduler has a feature gate that is gone, beside one that it knows.
plant:
  - cp1: |-
      keep $M/kube-scheduler.yaml
      flag kube-scheduler --feature-gates=TTLAfterFinished=true,ContextualLogging=true
shows:
  cp1: logged kube-scheduler 'unrecognized feature gate' && ! runs kube-scheduler
cause: { check: manifest-flag, host: cp1, says: 'feature gate TTLAfterFinished' }
repair: fix-manifest
undo:
  - cp1: put_back $M/kube-scheduler.yaml
