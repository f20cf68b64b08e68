about: metrics-server was removed, but its APIService has stayed, and holds a namespace in Terminating.
source: https://github.com/kubernetes/kubernetes/issues/60807
plant:
  - cp1: |
      kubectl create -f - <<END
      apiVersion: apiregistration.k8s.io/v1
      kind: APIService
      metadata: { name: v1beta1.metrics.k8s.io }
      spec: { group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100,
              insecureSkipTLSVerify: true, service: { name: metrics-server, namespace: kube-system } }
      END
      kubectl create namespace shop; kubectl delete namespace shop --wait=false
shows:
  cp1: kubectl get namespace shop -o yaml | grep -q DiscoveryFailed
cause: { check: api-service, says: 'Service kube-system/metrics-server is gone[^]*in Terminating: shop' }
undo:
  - cp1: kubectl delete apiservice v1beta1.metrics.k8s.io --ignore-not-found
