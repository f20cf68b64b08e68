- name: Install Kubernetes from a mirror
  install_release:
    version: 1.34.3
    package_repository: https://mirror.example/kubernetes
