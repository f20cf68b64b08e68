about: The Corefile has a directive that this CoreDNS no longer has.
plant:
  - cp1: kubectl -n kube-system get cm coredns -o yaml | sed 's/forward \. /proxy . /' | kubectl replace -f -; kubectl -n kube-system delete pod -l k8s-app=kube-dns --grace-period=1 --wait=false
shows:
  cp1: kubectl -n kube-system get pod -l k8s-app=kube-dns | grep -q CrashLoopBackOff
cause: { check: addon-crash, says: 'rejects its Corefile[^]*Unknown directive' }
undo:
  - cp1: kubectl -n kube-system get cm coredns -o yaml | sed 's/proxy \. /forward . /' | kubectl replace -f -; kubectl -n kube-system delete pod -l k8s-app=kube-dns --grace-period=1
