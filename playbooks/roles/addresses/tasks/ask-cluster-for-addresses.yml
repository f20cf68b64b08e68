# A worker's own files seldom name its address, but its Node object does until its kubelet reports again.

- name: Read the addresses of the Node objects
  node_addresses_in_cluster:
  register: ip_in_cluster
  # Before the repair the API may be down for another reason, such as a certificate that lacks the address.
  failed_when: ip_in_cluster is failed and ip_stranded | length > 0
  run_once: true

- name: Add them to the mapping
  address_mapping:
    nodes: '{{ ip_nodes }}'
    in_cluster: '{{ ip_in_cluster.nodes | default(omit) }}'
    extends: '{{ ip_mapping }}'
  register: ip_completed
  run_once: true

- name: Remember the whole mapping
  set_fact:
    ip_mapping: '{{ ip_completed.mapping }}'
  run_once: true
