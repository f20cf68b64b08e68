about: Auditing is turned on with a flag, and no volume brings the policy into the pod.
plant:
  - cp1: |-
      keep $M/kube-apiserver.yaml
      printf 'apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: None}]\n' >/etc/kubernetes/audit-policy.yaml
      flag kube-apiserver --audit-policy-file=/etc/kubernetes/audit-policy.yaml
shows:
  cp1: logged kube-apiserver 'audit policy' && ! runs kube-apiserver
cause: { check: manifest-file, host: cp1, says: 'audit-policy-file is not mounted' }
repair: fix-manifest
undo:
  - cp1: |-
      put_back $M/kube-apiserver.yaml
      rm -f /etc/kubernetes/audit-policy.yaml
