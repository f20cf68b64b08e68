- name: Verify that the machine at the new address is the same node
  trust_host_key:
    node: '{{ addresses.node }}'
    mapping: '{{ move.mapping }}'
