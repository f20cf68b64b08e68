about: A kubelet was pointed at a new name of the API, which the API server's certificate lacks.
plant:
  # A new name each time, since the repair adds it for good.
  - w2: |
      name=api-$RANDOM.example; echo "10.213.0.11 $name" >> /etc/hosts
      sed -i "s/10.213.0.11/$name/" /etc/kubernetes/kubelet.conf; rk
shows:
  w2: kubectl --kubeconfig /etc/kubernetes/kubelet.conf get node w2 2>&1 | grep -q 'certificate is valid for'
cause: { check: cert-san, host: cp1, says: 'api-\d+\.example' }
repair: add-cert-sans
undo:
  - w2: |
      sed -i -E 's/api-[0-9]+\.example/10.213.0.11/' /etc/kubernetes/kubelet.conf; rk
      hosts=$(grep -v 'api-[0-9]*\.example' /etc/hosts); echo "$hosts" > /etc/hosts
