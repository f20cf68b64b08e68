about: Someone has deleted the Node of a worker whose kubelet still runs.
source: https://github.com/kubernetes/kubernetes/issues/71398
plant:
  - cp1: kubectl get node w2 -o yaml > /root/w2.yaml; kubectl delete node w2
shows:
  cp1: kubectl get node w2 2>&1 | grep -q NotFound
cause: { check: missing-node, host: w2, says: there is no Node w2 }
undo:
  - cp1: kubectl create -f /root/w2.yaml && rm /root/w2.yaml
