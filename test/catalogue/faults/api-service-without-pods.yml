about: The server behind an APIService has been scaled to zero.
plant:
  - cp1: |
      kubectl -n kube-system create service clusterip adapter --tcp=443
      kubectl create -f - <<END
      apiVersion: apiregistration.k8s.io/v1
      kind: APIService
      metadata: { name: v1beta1.custom.metrics.k8s.io }
      spec: { group: custom.metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100,
              insecureSkipTLSVerify: true, service: { name: adapter, namespace: kube-system } }
      END
      sleep 10 # For so long, its pods may be about to be created.
shows:
  cp1: kubectl get apiservice v1beta1.custom.metrics.k8s.io | grep -q False
cause: { check: api-service, says: it has no pod }
undo:
  - cp1: kubectl -n kube-system delete apiservice/v1beta1.custom.metrics.k8s.io service/adapter --ignore-not-found
