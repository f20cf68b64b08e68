- name: Let Prometheus reach kube-proxy
  kube_proxy_settings:
    config: { metricsBindAddress: '0.0.0.0:10249' }
  run_once: true
