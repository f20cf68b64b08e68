- name: Save the node's labels, taints, keys and static pods
  save_node:
