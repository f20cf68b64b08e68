- name: Check that the node can be drained
  check_drain:
    node: '{{ kubeadm_node.name }}'
    delete_emptydir_data: true

- name: Restart containerd on a drained node, which is uncordoned when the block ends
  block:
    - name: Drain the node
      drain: { node: '{{ kubeadm_node.name }}', delete_emptydir_data: true }
    - name: Restart containerd
      systemd: { name: containerd, state: restarted }
    - name: Verify the node
      wait_for_node: { node: '{{ kubeadm_node.name }}' }
