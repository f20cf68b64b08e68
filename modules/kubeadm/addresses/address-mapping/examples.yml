- name: Collect what node_addresses registered on each host
  set_fact:
    nodes: "{{ ansible_play_hosts | map('extract', hostvars, ['addresses', 'node']) | list }}"
  run_once: true

- name: Map the old addresses to the new ones
  address_mapping:
    nodes: '{{ nodes }}'
  register: move
  run_once: true
