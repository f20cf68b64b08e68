- name: Add the repository of Kubernetes 1.34, with its key
  deb822_repository:
    name: kubernetes
    uris: https://pkgs.k8s.io/core:/stable:/v1.34/deb/
    suites: /
    signed_by: https://pkgs.k8s.io/core:/stable:/v1.34/deb/Release.key
