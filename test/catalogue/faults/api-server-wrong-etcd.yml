about: The API server's manifest names a port on which etcd does not listen.
plant:
  - cp1: cp $M/kube-apiserver.yaml /root; sed -i 's/127.0.0.1:2379/127.0.0.1:2397/' $M/kube-apiserver.yaml; rk
shows:
  cp1: grep -q :2397 $M/kube-apiserver.yaml && logged kube-apiserver ':2397.*connection refused'
cause: { check: static-pod-crash, host: cp1, says: '2397' }
undo:
  - cp1: mv /root/kube-apiserver.yaml $M; rk; wait_for 'kubectl get --raw /readyz'
