- name: Keep the quota through upgrades
  kubeadm_config_etcd_quota:
    bytes: 4GiB
  run_once: true
