- name: Wait until the node is Ready
  wait_for_node:
    node: '{{ kubeadm_node.name }}'
    timeout: '{{ ready_timeout }}'
