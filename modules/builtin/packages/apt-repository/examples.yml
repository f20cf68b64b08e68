- name: Add the repository of Kubernetes 1.34
  apt_repository:
    repo: deb [signed-by=/etc/apt/keyrings/kubernetes.gpg] https://pkgs.k8s.io/core:/stable:/v1.34/deb/ /
    filename: kubernetes
