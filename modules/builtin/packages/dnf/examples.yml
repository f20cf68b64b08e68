- name: Install one version of kubeadm, although its repository excludes it
  dnf:
    name: kubeadm-1.31.4
    disable_excludes: kubernetes
