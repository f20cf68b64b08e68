about: The API server is told to load PodSecurityPolicy, which its version lacks.
plant:
  - cp1: |-
      keep $M/kube-apiserver.yaml
      sed -i 's/=NodeRestriction/&,PodSecurityPolicy/' $M/kube-apiserver.yaml
shows:
  cp1: logged kube-apiserver 'is unknown' && ! runs kube-apiserver
cause: { check: manifest-flag, host: cp1, says: 'admission plugin PodSecurityPolicy' }
repair: fix-manifest
undo:
  - cp1: put_back $M/kube-apiserver.yaml
