- name: Restart what still runs with an old address
  restart_moved_node:
    mapping: '{{ move.mapping }}'
