- name: Use the endpoint
  endpoint_in_kubeconfigs: { endpoint: 'api.example:6443' }
