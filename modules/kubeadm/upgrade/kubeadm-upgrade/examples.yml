- name: Upgrade the first control plane
  kubeadm_upgrade: { version: 1.34.3, apply: true }
