# The cordon lasts until the block that imports this file ends.

- name: Drain the node
  drain:
    node: '{{ node_name }}'
    timeout: '{{ drain_timeout | default(omit) }}'
    delete_emptydir_data: '{{ delete_emptydir_data | default(omit) }}'
    delete_unmanaged_pods: '{{ delete_unmanaged_pods | default(omit) }}'

- name: Make sure that the cluster's lock is still held
  cluster_lock:
    timeout: 0
  run_once: true
