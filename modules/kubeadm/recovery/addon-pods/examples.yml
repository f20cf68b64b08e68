- name: Restart kube-proxy, the CNI and CoreDNS on this node
  restart_addons:
    node: '{{ kubeadm_node.name }}'
