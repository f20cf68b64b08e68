- name: Join the node again, in its former role
  kubeadm_join:
    ignore_preflight_errors: [NumCPU]
