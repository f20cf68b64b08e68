about: The ClusterRoleBinding that gives admin.conf its rights is gone.
source: https://github.com/kube-vip/kube-vip/issues/684
plant:
  - cp1: kubectl delete clusterrolebinding kubeadm:cluster-admins --wait=false
shows:
  cp1: kubectl get nodes 2>&1 | grep -q Forbidden
cause: { check: admin-binding, host: cp1, says: kubeadm:cluster-admins is missing }
repair: restore-admin-binding
undo:
  - cp1: >
      kubectl get nodes || kubectl --kubeconfig /etc/kubernetes/super-admin.conf create clusterrolebinding
      kubeadm:cluster-admins --clusterrole=cluster-admin --group=kubeadm:cluster-admins
