- name: Wait until the node runs no pod that the API does not know
  wait_for_unknown_pods:
    node: '{{ kubeadm_node.name }}'
