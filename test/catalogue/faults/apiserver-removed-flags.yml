about: An upgrade has left the API server with a flag and a feature gate that it no longer has, in kubeadm-config too.
source: https://github.com/kubernetes/kubernetes/issues/100988
plant:
  - cp1: |-
      keep $M/kube-apiserver.yaml
      kubectl -n kube-system get cm kubeadm-config -o yaml |
        sed 's/^    apiServer: {}/    apiServer: {extraArgs: [{name: insecure-port, value: "0"}]}/' | kubectl replace -f -
      flag kube-apiserver --insecure-port=0; flag kube-apiserver --feature-gates=BlockVolume=true
shows:
  cp1: grep -q insecure-port $M/kube-apiserver.yaml && logged kube-apiserver 'unknown flag' && ! runs kube-apiserver
cause: { check: manifest-flag, host: cp1, says: 'rejects the flag --insecure-port' }
repair: fix-manifest
undo:
  - cp1: |-
      put_back $M/kube-apiserver.yaml
      api_back
      kubectl -n kube-system get cm kubeadm-config -o yaml | sed 's/^    apiServer: .*/    apiServer: {}/' | kubectl replace -f -
