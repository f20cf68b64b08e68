about: The API server names an encryption configuration that is not there. Without the flag it could not read Secrets.
plant:
  - cp1: |-
      keep $M/kube-apiserver.yaml
      flag kube-apiserver --encryption-provider-config=$P/encryption.yaml
shows:
  cp1: logged kube-apiserver 'encryption provider' && ! runs kube-apiserver
cause: { check: manifest-file, host: cp1, says: 'encryption-provider-config is missing' }
undo:
  - cp1: put_back $M/kube-apiserver.yaml; api_back
