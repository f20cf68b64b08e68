about: A flag of the controller-manager is mistyped.
plant:
  - cp1: |-
      keep $M/kube-controller-manager.yaml
      sed -i 's/--cluster-name=/--cluster-nmae=/' $M/kube-controller-manager.yaml
shows:
  cp1: logged kube-controller-manager 'unknown flag' && ! runs kube-controller-manager
cause: { check: manifest-flag, host: cp1, says: 'rename --cluster-nmae to --cluster-name' }
repair: fix-manifest
undo:
  - cp1: put_back $M/kube-controller-manager.yaml
