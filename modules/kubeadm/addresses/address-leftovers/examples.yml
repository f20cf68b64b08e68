- name: List the files that still name an old address
  address_leftovers:
    mapping: '{{ move.mapping }}'

- name: List the objects that still name an old address
  address_leftovers_in_cluster:
    mapping: '{{ move.mapping }}'
  run_once: true
