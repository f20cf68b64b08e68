- name: Find out what each host is
  node_info:

- name: List the static pods of each control plane
  debug:
    var: kubeadm_node.static_pods
  when: kubeadm_node.control_plane
