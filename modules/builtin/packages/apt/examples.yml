- name: Install one version of kubeadm, although it is on hold
  apt:
    name: kubeadm=1.31.4-*
    allow_change_held_packages: true
    update_cache: true
