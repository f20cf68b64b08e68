- name: Sort the hosts into control planes and workers
  group_by:
    key: "{{ 'control_planes' if kubeadm_node.control_plane else 'workers' }}"
  changed_when: false
