- name: Add the repository of Kubernetes 1.34
  yum_repository:
    name: kubernetes
    description: Kubernetes
    baseurl: https://pkgs.k8s.io/core:/stable:/v1.34/rpm/
    gpgkey: https://pkgs.k8s.io/core:/stable:/v1.34/rpm/repodata/repomd.xml.key
    gpgcheck: true
    exclude: [kubelet, kubeadm, kubectl]
