about: kube-proxy's ConfigMap names a mode that does not exist, and one pod has restarted since.
plant:
  - cp1: |
      kubectl -n kube-system get cm kube-proxy -o yaml | sed 's/^    mode: .*/    mode: iptable/' | kubectl replace -f -
      kubectl -n kube-system delete pod -l k8s-app=kube-proxy --field-selector spec.nodeName=w1 --grace-period=1
shows:
  cp1: kubectl -n kube-system get pod -l k8s-app=kube-proxy | grep -q CrashLoopBackOff
cause: { check: addon-crash, host: w1, says: 'rejects its configuration[^]*iptable' }
undo:
  - cp1: |
      kubectl -n kube-system get cm kube-proxy -o yaml | sed 's/^    mode: .*/    mode: iptables/' | kubectl replace -f -
      kubectl -n kube-system delete pod -l k8s-app=kube-proxy --field-selector spec.nodeName=w1 --grace-period=1
