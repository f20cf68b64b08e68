- name: List the add-ons' pods on this node
  addon_pods:
    node: '{{ kubeadm_node.name }}'
  register: addons
