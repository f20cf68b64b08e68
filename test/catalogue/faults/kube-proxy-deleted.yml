about: kube-proxy was deleted to try a CNI that replaces it, and not brought back with the old CNI.
plant:
  - cp1: kubectl -n kube-system get daemonset kube-proxy -o yaml > /root/kube-proxy.yaml
  - cp1: kubectl -n kube-system delete daemonset kube-proxy
shows:
  w1: '! pidof kube-proxy'
cause: { check: missing-addon, says: The DaemonSet kube-proxy is gone }
undo:
  - cp1: kubectl create -f /root/kube-proxy.yaml && rm /root/kube-proxy.yaml
