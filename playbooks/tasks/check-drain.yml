- name: Check that the node can be drained
  check_drain:
    node: '{{ node_name }}'
    delete_emptydir_data: '{{ delete_emptydir_data | default(omit) }}'
    delete_unmanaged_pods: '{{ delete_unmanaged_pods | default(omit) }}'
