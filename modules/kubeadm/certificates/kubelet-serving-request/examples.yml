- name: Wait for kubelet to ask for a new serving certificate
  kubelet_serving_request:
    node: '{{ addresses.node }}'

- name: Approve that request
  kubelet_serving_request:
    node: '{{ addresses.node }}'
    approve: true
