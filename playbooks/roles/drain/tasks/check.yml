- name: Check that the node can be drained
  check_drain:
    node: '{{ drain_node_name }}'
    delete_emptydir_data: '{{ delete_emptydir_data }}'
    delete_unmanaged_pods: '{{ delete_unmanaged_pods }}'
    budgets_within: '{{ drain_budgets_within | default(omit) }}'
  register: drainable
