- name: Keep the cures through the next upgrade
  mend_kubeadm_config:
