- name: Run the pending handlers now, before the node is verified
  meta: flush_handlers

- name: Leave out the hosts that have not joined a cluster
  meta: end_host
  when: not kubeadm_node.joined
