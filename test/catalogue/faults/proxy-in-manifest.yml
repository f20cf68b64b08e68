about: kubeadm has copied a proxy into the API server's manifest, and that proxy is gone.
plant:
  - cp1: |
      sed -i '/^    image: /i\    env:\n    - name: https_proxy\n      value: http://10.213.0.1:1023' $M/kube-apiserver.yaml
      kill -KILL $(pidof kube-apiserver)
      wait_for 'kubectl -n kube-system logs -l k8s-app=kube-proxy 2>&1 | grep proxyconnect'; api_back
shows:
  cp1: kubectl -n kube-system logs -l k8s-app=kube-proxy 2>&1 | grep -q proxyconnect
cause: { check: proxy-env, host: cp1, says: '10.213.0.1:1023' }
repair: purge-proxy-env
undo:
  - cp1: sed -i '/^    env:$/,/:1023$/d' $M/kube-apiserver.yaml; wait_for 'kubectl get --raw /readyz'
