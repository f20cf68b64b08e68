- name: Keep the new names for the next join or upgrade
  kubeadm_config_sans:
    sans: [api.cluster.example, 192.0.2.10]
  run_once: true
