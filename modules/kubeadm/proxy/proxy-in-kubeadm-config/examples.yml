- name: Keep the next upgrade from bringing the proxy back
  proxy_in_kubeadm_config:
    mode: purge
  run_once: true
