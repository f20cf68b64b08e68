about: An ingress controller was removed, but its admission webhook has stayed.
plant:
  - cp1: |
      kubectl create -f - <<END
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata: { name: ingress-admission }
      webhooks:
        - name: validate.ingress.example.com
          admissionReviewVersions: [v1]
          sideEffects: None
          clientConfig: { service: { namespace: default, name: ingress-admission } }
          rules: [{ apiGroups: [networking.k8s.io], apiVersions: [v1], operations: [CREATE], resources: [ingresses] }]
      END
shows:
  cp1: kubectl create ingress web --rule=/=web:80 --dry-run=server 2>&1 | grep -q 'failed calling webhook'
cause: { check: webhook, host: cp1, says: its Service is gone }
repair: bypass-webhook
undo:
  - cp1: kubectl delete validatingwebhookconfiguration ingress-admission --ignore-not-found
