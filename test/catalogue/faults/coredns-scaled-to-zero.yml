about: CoreDNS was scaled to zero to restart it, and never scaled up again.
plant:
  - cp1: kubectl -n kube-system scale deployment coredns --replicas=0
shows:
  cp1: '! kubectl -n kube-system get endpointslices -l k8s-app=kube-dns -o yaml | grep -q "serving: true"'
cause: { check: missing-addon, says: CoreDNS is scaled to zero }
undo:
  - cp1: kubectl -n kube-system scale deployment coredns --replicas=2
