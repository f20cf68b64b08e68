- name: Remove the proxy variables from kube-proxy
  proxy_in_kube_proxy:
    mode: purge
  run_once: true
