about: The controller-manager's manifest was deleted so long ago that etcd has forgotten its mirror pod.
plant:
  - cp1: |-
      keep $M/kube-controller-manager.yaml; rm $M/kube-controller-manager.yaml
      wait_for '! kubectl -n kube-system get pod kube-controller-manager-cp1'
      etcdctl compact --physical "$(etcdctl get none -w fields | sed -n 's/"Revision" : //p')"
shows:
  cp1: '! runs kube-controller-manager'
cause: { check: missing-manifest, host: cp1, says: kube-controller-manager has no manifest }
repair: fix-manifest
undo:
  - cp1: put_back $M/kube-controller-manager.yaml
