- name: Read each node's old and new address
  node_addresses:
    reached_at: '{{ ansible_host | default(inventory_hostname) }}'
  register: addresses

- name: Read the addresses that the cluster has on record
  node_addresses_in_cluster:
  register: recorded
  run_once: true
