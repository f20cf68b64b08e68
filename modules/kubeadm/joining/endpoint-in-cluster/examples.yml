- name: Give the cluster an endpoint
  endpoint_in_cluster: { endpoint: 'api.example:6443' }
  run_once: true
