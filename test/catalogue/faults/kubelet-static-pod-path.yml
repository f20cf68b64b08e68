about: A typing error in staticPodPath has made kubelet stop the control plane.
plant:
  - cp1: "keep $KC; sed -i 's#^staticPodPath:.*#staticPodPath: /etc/kubernetes/manifest#' $KC; rk"
shows:
  cp1: '! kubectl get --raw /readyz'
cause: { check: static-pod-path, host: cp1, says: '/etc/kubernetes/manifest,' }
repair: fix-kubelet
undo:
  - cp1: 'grep -q manifests $KC || stale=1; put_back $KC; [ -z "$stale" ] || rk'
