- name: Check that the cluster stays available without this node, and that it can join again
  reset_preflight:
  register: reset

- name: Check that the node can leave for good
  reset_preflight:
    rejoin: false
    targets: ['{{ kubeadm_node.name }}']
