- name: Wait until the node is Ready and serves pod logs
  wait_for_node:
    node: '{{ kubeadm_node.name }}'
    logs: true
    timeout: 180
