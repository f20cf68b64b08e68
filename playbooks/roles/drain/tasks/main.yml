# The cordon lasts until the block that imports this role ends.

- name: Drain the node
  drain:
    node: '{{ drain_node_name }}'
    timeout: '{{ drain_timeout }}'
    delete_emptydir_data: '{{ delete_emptydir_data }}'
    delete_unmanaged_pods: '{{ delete_unmanaged_pods }}'

- name: Make sure that the cluster's lock is still held
  cluster_lock:
    timeout: 0
  run_once: true
