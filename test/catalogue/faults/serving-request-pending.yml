about: serverTLSBootstrap was switched on, and nobody approves kubelet's request.
source: https://github.com/kubernetes/kubernetes/issues/73356
plant:
  - w2: "echo 'serverTLSBootstrap: true' >> $KC; rk"
  - cp1: wait_for 'kubectl get csr | grep Pending'; sleep 30 # For so long, an approver may yet come.
shows:
  w2: curl -sSk https://127.0.0.1:10250/healthz 2>&1 | grep -q 'internal error'
cause: { check: certificate-request, says: 'serving certificates are not approved[^]*system:node:w2' }
undo:
  - w2: sed -i /^serverTLSBootstrap/d $KC; rk
  - cp1: kubectl delete csr --field-selector spec.signerName=kubernetes.io/kubelet-serving
