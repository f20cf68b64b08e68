# Without a leader, a Service goes on sending requests to the pods that the next drain evicts.

- name: Wait until a controller-manager is at work
  wait_for_leaders: { components: [kube-controller-manager] }
  when: kubeadm_node.control_plane
