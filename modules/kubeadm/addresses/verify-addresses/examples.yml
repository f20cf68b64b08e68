- name: Wait for every node at its new address
  verify_addresses:
    mapping: '{{ move.mapping }}'
    nodes: '{{ nodes }}'
    timeout: 300
  run_once: true
